from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from ingest.models import Message
from lexicons.words import split_words
from triage.accounts.models import User
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import clearances
from triage.categories.matrix.ledger import mark_stale
from triage.categories.models import Category, ScreenExample, Verdict
from triage.categories.signals import access_changed, holds_weakened
from triage.core.abilities import Can
from triage.governance.protection.signals import forgetting
from triage.governance.team.notices import announce


@receiver(holds_weakened)
def tell_cleared_staff(category: Category, user: User | None, what: str, **_: Any) -> None:
    if user is None or category not in clearances(user):
        announce(what, [category], user)


@receiver(access_changed)
def start_waiting_screens(user: User, **_: Any) -> None:
    if user.can(Can.DECIDE):
        Category.objects.filter(screen_waits=True, members=user).update(screen_waits=False)


@receiver(forgetting)
def forget_lessons(message_ids: Sequence[int], **_: Any) -> None:
    """Verdicts teach the screen, which is fitted again after any change to a restricted category."""
    verdicts = Verdict.objects.filter(message__in=message_ids, category__restricted=True)
    if taught := set(verdicts.values_list("category", flat=True)):
        mark_stale(taught)


@receiver(forgetting)
def forget_copied_examples(message_ids: Sequence[int], **_: Any) -> None:
    """Staff may have pasted a real message as an example."""
    if examples := dict(ScreenExample.objects.values_list("pk", "text")):
        rows = Message.objects.filter(pk__in=message_ids).values_list("text", "entry__translation")
        going = {tuple(split_words(mask_numbers(text))) for texts in rows for text in texts if text}
        ScreenExample.objects.filter(
            pk__in=[pk for pk, text in examples.items() if tuple(split_words(text)) in going]
        ).delete()
