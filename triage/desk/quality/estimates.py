"""Each category's missed messages, from its newest sample that has been reviewed far enough."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ranking.proportions import Missed, estimate_missed
from triage.accounts.models import User
from triage.categories.access.visibility import worked_categories
from triage.categories.models import Category
from triage.desk.quality.models import Draw, Tail

ENOUGH_REVIEWS = 20  # With fewer, a new sample does not replace an older one.
NEWEST_SAMPLES = 50


@dataclass(frozen=True)
class Estimate:
    category: Category
    drawn_at: datetime | None = None
    tail: int | None = None
    reviewed: int = 0
    found: int = 0
    missed: Missed | None = None


class _Tally(NamedTuple):
    """One sample's counts, by category id."""

    reviewed: Counter[int]
    found: Counter[int]


def estimates_for(user: User) -> list[Estimate]:
    best = {category.pk: Estimate(category) for category in worked_categories(user)}
    reviewed = Draw.objects.filter(status=Draw.Status.REVIEWED)
    samples = reviewed.values_list("sample", flat=True).order_by("-sample_id").distinct()[:NEWEST_SAMPLES]
    tallies = {sample: _Tally(Counter(), Counter()) for sample in samples}
    draws = reviewed.filter(sample__in=tallies).values_list("sample", "in_tails_of", "belongs_in")
    for sample, in_tails_of, belongs_in in draws.iterator():
        tallies[sample].reviewed.update(in_tails_of)
        tallies[sample].found.update(pk for pk in belongs_in if pk in in_tails_of)
    tails = Tail.objects.filter(sample__in=tallies, category__in=best).select_related("sample")
    for tail in tails.order_by("-sample_id"):
        newer = best[tail.category_id]
        if newer.missed is None or newer.reviewed < min(ENOUGH_REVIEWS, newer.tail or 0):
            older = _estimate(newer.category, tail, tallies[tail.sample_id])
            if newer.missed is None or older.reviewed > newer.reviewed:
                best[tail.category_id] = older
    return list(best.values())


def _estimate(category: Category, tail: Tail, tally: _Tally) -> Estimate:
    reviewed, found = tally.reviewed[category.pk], tally.found[category.pk]
    missed = estimate_missed(tail.size, reviewed, found)
    return Estimate(category, tail.sample.drawn_at, tail.size, reviewed, found, missed)
