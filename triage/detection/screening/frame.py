from django.urls import reverse
from django.utils.translation import gettext as _

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import clearances
from triage.categories.models import Category, ScreenSweep
from triage.core.abilities import Can
from triage.core.frame import Notice, notice
from triage.desk.inbox.panels import PanelContext, panel
from triage.detection.screening.reasons import reason_for


@notice(Can.ADMINISTER)
def screen_needs_an_answer(user: User) -> Notice | None:
    if names := ", ".join(Category.objects.filter(screen_waits=True).values_list("name", flat=True)):
        text = (
            _("The screen can hide reports that keywords miss. To start it, say who is cleared for %s.")
            % names
        )
    elif ScreenSweep.objects.filter(is_offer=True).exists():
        text = _("New messages are now screened for sensitive reports. Should the old ones be screened too?")
    else:
        return None
    return Notice(text, reverse("screening:settings"))


@panel("notice", "screening/panel.html", Can.READ, order=1)
def why_held(user: User, message: Message) -> PanelContext:
    if not (cleared := clearances(user)):
        return None
    holds = message.restrictions.filter(released=False, category__in=cleared).select_related("category")
    reasons = [(hold, reason_for(hold, message)) for hold in holds]
    return {"holds": reasons} if reasons else None
