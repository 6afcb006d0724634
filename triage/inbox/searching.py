"""What the search box finds: words, or the messages of one person."""

from django.utils.translation import gettext as _

from ingest.models import Message
from ingest.numbers import is_number
from ingest.senders import find_sender
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.matrix import Mask, Matrix
from triage.categories.search import search_rows


def query_rows(user: User, matrix: Matrix, query: str, *, is_first_page: bool) -> Mask:
    if not is_number(query):
        return search_rows(matrix, query)
    if not user.may_see_numbers:
        raise InputError(_("Looking up a phone number takes the permission to see numbers."))
    sender = find_sender(query)
    if is_first_page:
        audit(user, "number looked up")
    # Numbers inside a text are not among its words, so the texts themselves are searched.
    quoting = Message.objects.filter(text__contains=query).values_list("pk", flat=True)
    return (matrix.sender == (sender.pk if sender else -1)) | matrix.mask_of(quoting)
