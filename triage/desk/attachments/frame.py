from django.urls import reverse
from django.utils.translation import gettext as _

from ingest.models import Message
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.core.frame import Notice, notice
from triage.desk.attachments.access import waiting_for
from triage.desk.inbox.panels import PanelContext, panel


@notice(Can.DECIDE)
def attachments_wait(user: User) -> Notice | None:
    if not waiting_for(user).exists():
        return None
    text = _("Pictures, voice notes or positions wait for you to release them.")
    return Notice(text, reverse("attachments:waiting"))


@panel("notice", "attachments/panel.html", Can.READ, order=0)
def attachments_of_message(user: User, message: Message) -> PanelContext:
    return {} if message.attached else None
