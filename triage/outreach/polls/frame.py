from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from ingest.models import Message
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.core.frame import add_to_menu
from triage.core.prepared import prepared
from triage.desk.inbox.panels import panel
from triage.outreach.polls.models import Reply

add_to_menu(_("Polls"), "polls:list", Can.READ, "more", 40)


@panel("message", "polls/panel.html", Can.READ, order=5)
def poll_that_it_followed(user: User, message: Message) -> dict[str, Any] | None:
    return next(({"reply": reply} for reply in _as_reply(message)), None)


@prepared
def _as_reply(message: Message) -> QuerySet[Reply]:
    return Reply.objects.filter(message=message).select_related("poll")
