from ingest.models import Message
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.desk.inbox.models import Event
from triage.desk.inbox.panels import PanelContext, panel
from triage.desk.inbox.timeline import timeline


@panel("more", "discussions/panel.html", Can.SUPERVISE, order=80)
def notes_worth_analysing(user: User, message: Message) -> PanelContext:
    count = sum(event.kind == Event.Kind.NOTE for event in timeline(user, message))
    return {"count": count} if count > 1 else None
