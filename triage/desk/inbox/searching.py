"""What the search box finds: words, or the messages of one person."""

import re
from collections.abc import Iterable

import numpy as np
from django.db.models import Q
from django.utils.translation import gettext as _

from ingest.models import Message, Sender
from ingest.senders import find_senders, senders_with_code
from lexicons.errors import InputError
from lexicons.numbers import digits_of, ending_of, find_numbers, is_number
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.learning.search import search_rows
from triage.categories.matrix.arrays import Mask, Matrix

# A code of letters alone must be in capitals, since `dead` and `face` are words too.
SENDER_CODE = re.compile(r"[0-9A-F]{4,16}|(?=.*[0-9])[0-9a-fA-F]{4,16}")
CHANNEL_ADDRESS = re.compile(r"(?i)[a-z]+: ?\+?\d{7,}|contact:[0-9a-f-]{36}")


def query_rows(user: User, matrix: Matrix, query: str, *, is_first_page: bool) -> Mask:
    coded = list(senders_with_code(query)) if SENDER_CODE.fullmatch(query) else []
    is_address = is_number(query) or CHANNEL_ADDRESS.fullmatch(query)
    if not is_address or (coded and not user.may_see_numbers):
        found = search_rows(matrix, query)
        return found | _written_by(matrix, coded) if coded else found
    if not user.may_see_numbers:
        raise InputError(_("Looking up a phone number takes the permission to see numbers."))
    if is_first_page:
        audit(user, "number looked up")
    return _written_by(matrix, [*coded, *find_senders(query)]) | matrix.mask_of(_quoting(query))


def _written_by(matrix: Matrix, senders: Iterable[Sender]) -> Mask:
    return np.isin(matrix.sender, [sender.pk for sender in senders])


def _quoting(number: str) -> list[int]:
    """Numbers inside a text are not among its words, so the texts themselves are searched."""
    ending = ending_of(number)
    # However a number is spaced, its last two digits stand together, and few texts have those.
    likely = Q(text__contains=number) | (Q(text__contains=ending[-2:]) if ending else Q())
    return [
        pk
        for pk, text in Message.objects.filter(likely).values_list("pk", "text").iterator()
        if number in text or any(ending in digits_of(text[start:stop]) for start, stop in find_numbers(text))
    ]
