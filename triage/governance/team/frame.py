from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from triage.accounts.models import Organisation, User
from triage.core.abilities import Can
from triage.core.frame import Notice, add_to_menu, notice
from triage.governance.team.notices import notices_for

add_to_menu(_("Team"), "team:team", Can.ADMINISTER, "admin", 10)
add_to_menu(_("Audit log"), "team:audit", Can.SUPERVISE, "admin", 80)


@notice(Can.ADMINISTER)
def first_run_is_unfinished(user: User) -> Notice | None:
    if Organisation.load().is_set_up:
        return None
    return Notice(
        str(_("Finish setting up SMS Triage. It takes five minutes.")), reverse("workbench:first_run")
    )


@notice(Can.SIGN_IN)
def access_has_changed(user: User) -> Notice | None:
    latest = next(iter(notices_for(user)), None)
    return Notice(latest.text, reverse("team:notices")) if latest else None
