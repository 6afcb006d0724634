from ingest.models import Message
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.desk.inbox.panels import PanelContext, panel
from triage.outreach.polls.models import Reply
from triage.outreach.polls.standing import standings


@panel("notice", "polls/panel.html", Can.READ, order=5)
def poll_that_it_followed(user: User, message: Message) -> PanelContext:
    if not Reply.objects.filter(message=message).exists():
        return None  # Most messages then skip a query that is slow to build.
    reply = standings().filter(message=message).select_related("poll").first()
    return {"reply": reply} if reply else None
