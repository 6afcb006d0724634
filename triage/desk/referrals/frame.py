from ingest.models import Message
from triage.accounts.models import Team, User
from triage.categories.access.visibility import worked_categories
from triage.categories.models import Answer
from triage.core.abilities import Can
from triage.desk.inbox.panels import PanelContext, panel
from triage.desk.inbox.timeline import holding_category
from triage.desk.referrals.models import Ground, Shared
from triage.desk.referrals.referring import referrals_of


@panel("message", "referrals/panel.html", Can.DECIDE, order=20)
def referral_box(user: User, message: Message) -> PanelContext:
    accepting = set(message.verdicts.filter(answer=Answer.YES).values_list("category", flat=True))
    accepted = [category for category in worked_categories(user) if category.pk in accepting]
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
