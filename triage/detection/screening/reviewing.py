"""The To screen lane: cleared staff keep or release what rules have held."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Min, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.audit import audit_views
from triage.accounts.models import User
from triage.categories.access.restrictions import unreviewed_holds
from triage.categories.access.visibility import clearances, is_visible_to, visible_among
from triage.categories.matrix.ledger import changing
from triage.categories.models import Answer, Category, Cause, Restriction
from triage.desk.inbox.decisions import decide
from triage.desk.inbox.models import Decision
from triage.desk.inbox.undo import undo
from triage.detection.screening.reasons import reason_for

DAYS_SHOWN = 7


class Explained(NamedTuple):
    hold: Restriction
    reason: str


@dataclass(frozen=True)
class Suspect:
    message: Message
    holds: list[Explained]

    @property
    def due_at(self) -> datetime:
        return min(hold.at + timedelta(hours=hold.category.due_hours) for hold, _reason in self.holds)

    @property
    def is_overdue(self) -> bool:
        return self.due_at < timezone.now()


def _known(user: User, holds: QuerySet[Restriction]) -> QuerySet[Restriction]:
    return holds.filter(is_visible_to(user, "message"), category__in=clearances(user))


class WaitingSuspects:
    """Urgent messages first, and then those that have waited longest. It can be counted and sliced."""

    def __init__(self, user: User) -> None:
        self.user, self.holds = user, _known(user, unreviewed_holds())

    def count(self) -> int:
        return self.holds.values("message").distinct().count()

    def __getitem__(self, window: slice) -> list[Suspect]:
        waiting = self.holds.values("message", "message__entry__urgent").annotate(since=Min("at"))
        ids = [
            row["message"] for row in waiting.order_by("-message__entry__urgent", "since", "message")[window]
        ]
        messages = {message.pk: message for message in visible_among(self.user, ids)}
        holds: dict[int, list[Explained]] = {pk: [] for pk in ids}
        for hold in self.holds.filter(message__in=list(messages)).select_related("category"):
            holds[hold.message_id].append(Explained(hold, reason_for(hold, messages[hold.message_id])))
        audit_views(self.user, list(messages))
        return [Suspect(messages[pk], holds[pk]) for pk in ids if holds[pk]]


def review(user: User, key: str, keep: Collection[int], release: Collection[int]) -> dict[str, int]:
    """What a colleague has reviewed meanwhile stays as they left it, and counts as skipped."""
    if set(keep) & set(release):
        raise InputError(_("A message cannot be both kept and released."))
    with changing():
        holds = _known(user, unreviewed_holds()).filter(message__in=[*keep, *release])
        waiting = list(holds.values_list("category", "message"))
        for category in Category.objects.filter(pk__in={category_id for category_id, _pk in waiting}):
            for answer, chosen in ((Answer.YES, keep), (Answer.NO, release)):
                if ids := [pk for category_id, pk in waiting if category_id == category.pk and pk in chosen]:
                    decide(user, f"{key}:{category.pk}:{answer}", answer, ids, category, overwrite=True)
        return outcome_of(user, key, len({*keep, *release}))


def _decisions(user: User, key: str) -> QuerySet[Decision]:
    return Decision.objects.filter(user=user, key__startswith=f"{key}:", undone=False)


def outcome_of(user: User, key: str, asked: int = 0) -> dict[str, int]:
    """Read from the decisions themselves, so that a retry is given the same answer."""
    steps = [step for decision in _decisions(user, key) for step in decision.steps if "answer" in step]
    kept, released = (
        len({step["message"] for step in steps if step["answer"] == each}) for each in (Answer.YES, Answer.NO)
    )
    return {"kept": kept, "released": released, "skipped": max(asked - kept - released, 0)}


def undo_review(user: User, key: str) -> None:
    with changing():
        for decision in _decisions(user, key):
            undo(user, decision.key)


def daily_holds(user: User) -> list[dict[str, date | int]]:
    """For each of the last days: the messages that were held, and how many of those were released."""
    days = [timezone.localdate() - timedelta(days=back) for back in range(DAYS_SHOWN)]
    recent = Restriction.objects.filter(at__gte=timezone.now() - timedelta(days=DAYS_SHOWN + 1))
    holds = _known(user, recent.exclude(cause=Cause.SENDER)).annotate(day=TruncDate("at"))
    held, released = (
        dict(some.values_list("day").annotate(Count("message", distinct=True)))
        for some in (holds, holds.filter(released=True))
    )
    return [{"day": day, "held": held.get(day, 0), "released": released.get(day, 0)} for day in days]
