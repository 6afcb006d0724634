import numpy as np
from django.urls import reverse
from django.utils.translation import ngettext

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import clearances, visible_rows
from triage.categories.matrix.cache import current_matrix
from triage.core.abilities import Can
from triage.core.frame import Notice, notice
from triage.desk.inbox.cases.needs import overdue_holds
from triage.desk.inbox.panels import PanelContext, panel
from triage.fields.models import all_fields
from triage.fields.values import values_of


@notice(Can.DECIDE)
def restricted_messages_are_overdue(user: User) -> Notice | None:
    if not (overdue := overdue_holds(clearances(user))):
        return None
    matrix = current_matrix()
    if count := int(np.count_nonzero(visible_rows(user, matrix) & matrix.mask_of(overdue))):
        text = ngettext(
            "%d restricted message is overdue and unread.",
            "%d restricted messages are overdue and unread.",
            count,
        )
        return Notice(text % count, reverse("inbox:inbox") + "?lane=overdue")
    return None


@panel("property", "inbox/fields.html", Can.DECIDE, order=45)
def fields_of_message(user: User, message: Message) -> PanelContext:
    values = values_of(user, [message.pk])[message.pk] if all_fields() else {}
    return {
        "fields": [(each, values.get(each)) for each in sorted(all_fields(), key=lambda each: each.about)]
    }
