from ingest.models import Message
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.desk.inbox.panels import PanelContext, panel
from triage.detection.places.atlas import current_atlas


@panel("property", "places/panel.html", Can.DECIDE, order=40)
def place_of_message(user: User, message: Message) -> PanelContext:
    atlas = current_atlas()
    site = atlas.sites.get(message.entry.place_id or 0)
    return {"site": site, "label": atlas.label(site) if site else ""} if atlas.sites else None
