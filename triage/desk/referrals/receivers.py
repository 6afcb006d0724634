from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from triage.accounts.models import User
from triage.categories.models import Category
from triage.categories.signals import messages_released, messages_restricted
from triage.desk.inbox.conflicts import Objections
from triage.desk.inbox.signals import finding_referred, needs_changed, needs_ending
from triage.desk.referrals import referring
from triage.desk.referrals.sharing import LIVE


@receiver(needs_ending)
def withdraw_with_the_need(
    user: User, message_ids: Collection[int], category: Category | None, objections: Objections, **_: Any
) -> None:
    referring.withdraw_all(user, message_ids, category, objections)


@receiver([messages_restricted, messages_released, needs_changed])
def follow_referrals(message_ids: Collection[int], **_: Any) -> None:
    referring.follow_referrals(message_ids)


@receiver(finding_referred)
def find_referred(user: User, partner_id: int, **_: Any) -> list[int]:
    theirs = referring.known_referrals(user).filter(partner=partner_id, status__in=LIVE)
    return list(theirs.values_list("message", flat=True))
