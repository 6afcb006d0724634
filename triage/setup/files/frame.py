from typing import Any

from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from triage.accounts.models import User
from triage.core.abilities import Can
from triage.core.frame import add_to_menu
from triage.desk.inbox.panels import panel
from triage.desk.inbox.selection import Selection
from triage.setup.files.exports import filters_in_use

add_to_menu(_("Import messages"), "files:imports", Can.SUPERVISE, group="admin", order=60)


@panel("tools", "files/export_link.html", Can.EXPORT, order=20)
def link_to_export(user: User, selection: Selection) -> dict[str, Any]:
    return {"query": urlencode(filters_in_use(selection))}
