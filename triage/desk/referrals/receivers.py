from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from triage.accounts.models import User
from triage.categories.models import Category
from triage.categories.signals import messages_released, messages_restricted
from triage.desk.inbox.signals import cases_ending
from triage.desk.referrals import referring


@receiver(cases_ending)
def withdraw_with_the_case(
    user: User, message_ids: Collection[int], category: Category | None, **_: Any
) -> str | None:
    return referring.withdraw_all(user, message_ids, category)


@receiver([messages_restricted, messages_released])
def follow_holds(message_ids: Collection[int], **_: Any) -> None:
    referring.update_due_times(message_ids)
