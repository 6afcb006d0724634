from django.urls import reverse
from django.utils.translation import gettext as _

from triage.accounts.models import Organisation, User
from triage.core.abilities import Can
from triage.core.frame import Notice, notice
from triage.governance.team.models import AccessNotice


@notice(Can.ADMINISTER)
def first_run_is_unfinished(user: User) -> Notice | None:
    if Organisation.load().is_set_up:
        return None
    return Notice(_("Finish setting up SMS Triage. It takes five minutes."), reverse("workbench:first_run"))


@notice(Can.SIGN_IN)
def access_has_changed(user: User) -> Notice | None:
    latest = AccessNotice.objects.filter(recipient=user).first()
    return Notice(latest.text, reverse("team:notices")) if latest else None
