"""Who has which message open."""

from collections.abc import Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from triage.accounts.models import User
from triage.core.errors import ConflictError
from triage.desk.inbox.conflicts import require_visible
from triage.desk.inbox.models import Claim, Event
from triage.desk.inbox.timeline import record

CLAIM_LIFE = timedelta(minutes=10)


def live_claims(message_ids: list[int]) -> QuerySet[Claim]:
    return Claim.objects.filter(pk__in=message_ids, until__gt=timezone.now()).select_related("user")


def claimants(message_ids: Iterable[int], reader: User) -> dict[int, str]:
    """By message, the name of the colleague who has it open."""
    claims = live_claims(list(message_ids)).only("user__username", "user__full_name")
    return {claim.pk: claim.user.name for claim in claims if claim.user_id != reader.pk}


def claim(user: User, message_id: int, *, take_over: bool = False) -> None:
    """A person has one claim: on the message that they have open."""
    require_visible(user, [message_id])
    ours = Claim(message_id=message_id, user=user, until=timezone.now() + CLAIM_LIFE)
    former = Claim.objects.filter(user=user)
    with transaction.atomic():
        for held in live_claims([message_id]):
            if held.user != user:
                if not take_over:
                    raise ConflictError(_("%s has this message open.") % held.user.name)
                record(user, [message_id], Event.Kind.TAKE_OVER, text=held.user.name)
        former.delete()
        Claim.objects.bulk_create(
            [ours], update_conflicts=True, update_fields=["user", "until"], unique_fields=["message"]
        )


def release(user: User, message_id: int) -> None:
    Claim.objects.filter(user=user, message=message_id).delete()
