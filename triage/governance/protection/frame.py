from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.translation import gettext as _

from ingest.models import Message, Sender
from triage.accounts.models import User
from triage.categories.access.visibility import clearances
from triage.core.abilities import Can
from triage.core.frame import Notice, notice
from triage.desk.inbox.panels import PanelContext, panel
from triage.governance.protection.bars import barrable_staff, bars_on, former_bars
from triage.governance.protection.models import FileCleanup
from triage.governance.protection.retention import waiting_runs
from triage.governance.protection.senders import is_in_charge
from triage.governance.protection.vacuuming import missing_bytes


@notice(Can.ADMINISTER)
def retention_waits(user: User) -> Notice | None:
    if not waiting_runs().exists():
        return None
    text = _(
        "Retention has stopped before an unusually large run. Check the server's date before you confirm."
    )
    return Notice(text, reverse("protection:data_protection"))


@notice(Can.ADMINISTER)
def vacuum_needs_room(user: User) -> Notice | None:
    # The disk is checked first, because that needs no query.
    if not ((missing := missing_bytes()) and FileCleanup.load().vacuum_due_at):
        return None
    text = _("Erased text may still be in the database's file. Free %s on the disk so that it can go.")
    return Notice(text % filesizeformat(missing), reverse("protection:data_protection"))


@panel("more", "protection/sender.html", Can.READ, order=30)
def sender_box(user: User, message: Message) -> PanelContext:
    return {"sender": message.sender, "rules": Sender.ContactRule.choices} if message.sender else None


@panel("more", "protection/safeguards.html", Can.DECIDE, order=80)
def safeguards(user: User, message: Message) -> PanelContext:
    if not (user.can(Can.SUPERVISE) or clearances(user)):
        return None
    if not is_in_charge(user, message):
        return {"bars": bars, "may_only_lift": True} if (bars := former_bars(user, message)) else None
    return {"bars": bars_on(user, message), "staff": barrable_staff(user)}
