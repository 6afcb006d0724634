from typing import Any

from django.utils.translation import gettext_lazy as _

from ingest.models import Message, Sender
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.core.frame import add_to_menu
from triage.inbox.panels import panel
from triage.protection.bars import barrable_staff, bars_on
from triage.protection.senders import is_in_charge

add_to_menu(_("Retention and erasure"), "protection:data_protection", Can.ADMINISTER, "admin", 85)


@panel("message", "protection/sender.html", Can.READ, order=30)
def sender_box(user: User, message: Message) -> dict[str, Any] | None:
    return {"sender": message.sender, "rules": Sender.ContactRule.choices} if message.sender else None


@panel("message", "protection/safeguards.html", Can.DECIDE, order=80)
def safeguards(user: User, message: Message) -> dict[str, Any] | None:
    if not is_in_charge(user, message):
        return None
    return {"bars": bars_on(user, message), "staff": barrable_staff(user)}
