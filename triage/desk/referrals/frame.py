from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from ingest.models import Message
from triage.accounts.models import Team, User
from triage.categories.access.visibility import worked_categories
from triage.categories.models import Answer, Category
from triage.core.abilities import Can
from triage.core.frame import add_to_menu
from triage.core.prepared import prepared
from triage.desk.inbox.panels import panel
from triage.desk.inbox.timeline import holding_category
from triage.desk.referrals.models import Ground, Shared
from triage.desk.referrals.referring import referrals_of

add_to_menu(_("Referrals"), "referrals:received", Can.TAKE_REFERRALS, "main", 10)


@prepared
def _accepting(message: Message) -> QuerySet[Category]:
    return Category.objects.filter(verdicts__message=message, verdicts__answer=Answer.YES)


@panel("message", "referrals/panel.html", Can.DECIDE, order=20)
def referral_box(user: User, message: Message) -> dict[str, Any] | None:
    accepted = [category for category in _accepting(message) if category in worked_categories(user)]
    referrals = referrals_of(user, message)
    if not (accepted or referrals):
        return None
    return {
        "accepted": accepted,
        "referrals": referrals,
        "partners": Team.objects.filter(is_partner=True),
        "fields": [choice for choice in Shared.choices if user.may_see_numbers or choice[0] != Shared.NUMBER],
        "grounds": Ground.choices if holding_category(user, message) else [],
    }
