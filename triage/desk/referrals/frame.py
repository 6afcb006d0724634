from typing import Any

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import ngettext

from ingest.models import Message
from triage.accounts.models import Team, User
from triage.categories.models import Answer, Verdict
from triage.core.abilities import Can
from triage.core.frame import Notice, notice
from triage.desk.inbox.cases.grouping import whole_cases
from triage.desk.inbox.cases.needs import workable_categories
from triage.desk.inbox.panels import PanelContext, panel
from triage.desk.inbox.selection import Selection
from triage.desk.inbox.timeline import holding_category
from triage.desk.referrals.models import Ground, Shared
from triage.desk.referrals.referring import CHASE_AFTER, referrals_of
from triage.desk.referrals.sharing import Status, referrals_to
from triage.fields.models import all_fields


@notice(Can.TAKE_REFERRALS)
def referrals_wait(user: User) -> Notice | None:
    if count := referrals_to(user).filter(status=Status.WAITING).count():
        text = ngettext("%d referral waits for your answer.", "%d referrals wait for your answer.", count)
        return Notice(text % count, reverse("referrals:received"))
    return None


def _choices(user: User) -> dict[str, Any]:
    return {
        "partners": Team.objects.filter(is_partner=True),
        "fields": [choice for choice in Shared.choices if user.may_see_numbers or choice[0] != Shared.NUMBER],
        "own_fields": all_fields(),
        "today": timezone.localdate(),
        "chase_on": timezone.localdate() + CHASE_AFTER,
    }


@panel("property", "referrals/panel.html", Can.READ, order=60)
def referral_box(user: User, message: Message) -> PanelContext:
    ids = whole_cases([message.pk]) if message.entry.case else [message.pk]
    verdicts = Verdict.objects.filter(message__in=ids, answer=Answer.YES).order_by("-message")
    firsts = dict(verdicts.values_list("category", "message"))
    if not (firsts or message.entry.case):
        return None
    members = (
        Message.objects.filter(pk__in=ids).order_by("pk").in_bulk() if len(ids) > 1 else {message.pk: message}
    )
    workable = workable_categories(user, [message.pk])
    accepted = [(each, members[firsts[each.pk]]) for each in workable if each.pk in firsts]
    referred = {first.pk for _category, first in accepted}
    return _choices(user) | {
        "accepted": accepted,
        "referred_id": referred.pop() if len(referred) == 1 else None,
        "referrals": referrals_of(user, ids).prefetch_related("follow_ups"),
        "members": list(members.values()) if len(members) > 1 else [],
        "grounds": Ground.choices if holding_category(user, message) else [],
    }


@panel("bulk", "referrals/bulk.html", Can.DECIDE, order=20)
def bulk_referral_box(user: User, selection: Selection) -> PanelContext:
    return None if selection.is_ranked else _choices(user)
