from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from triage.accounts.models import User
from triage.categories.models import Category
from triage.categories.signals import messages_released, messages_restricted
from triage.desk.inbox.conflicts import Objections
from triage.desk.inbox.signals import needs_changed, needs_ending
from triage.desk.referrals import referring


@receiver(needs_ending)
def withdraw_with_the_need(
    user: User, message_ids: Collection[int], category: Category | None, objections: Objections, **_: Any
) -> None:
    referring.withdraw_all(user, message_ids, category, objections)


@receiver([messages_restricted, messages_released, needs_changed])
def follow_referrals(message_ids: Collection[int], **_: Any) -> None:
    referring.follow_referrals(message_ids)
