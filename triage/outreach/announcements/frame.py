from django.utils.http import urlencode

from triage.accounts.models import User
from triage.core.abilities import Can
from triage.desk.inbox.panels import PanelContext, panel
from triage.desk.inbox.selection import Selection
from triage.setup.files.exports import filters_in_use


@panel("tools", "announcements/from_view_link.html", Can.SUPERVISE, order=25)
def link_to_new_group(user: User, selection: Selection) -> PanelContext:
    return {"query": urlencode(filters_in_use(selection))} if user.may_see_numbers else None
