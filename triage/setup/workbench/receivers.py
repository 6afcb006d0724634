from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from triage.accounts.models import User
from triage.categories.models import Category
from triage.categories.scheme import heirs_of
from triage.categories.screen.holds import hold_what_was_spared
from triage.categories.signals import access_changed, messages_released
from triage.governance.team.staff import set_access


@receiver(access_changed)
def pass_clearance_down(
    user: User, gained: Sequence[Category], lost: Sequence[Category] = (), by: User | None = None, **_: Any
) -> None:
    """A clearance for a parent is given and taken away together with those that follow it."""
    if gained or lost:
        own = set(user.categories.all())
        kept = own - heirs_of(lost)
        if (wanted := kept | heirs_of(kept)) != own:
            set_access(by, user, wanted, is_limited=user.is_limited)


@receiver(messages_released)
def hold_again(category: Category, message_ids: Sequence[int], **_: Any) -> None:
    if message_ids:
        hold_what_was_spared(category, message_ids)
