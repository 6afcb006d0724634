"""Each category's missed messages."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from ranking.counting import FEWEST_READINGS, Interval
from ranking.proportions import Missed, estimate_missed
from triage.accounts.models import User
from triage.categories.access.visibility import worked_categories
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Category
from triage.desk.quality.models import Draw, Tail
from triage.desk.quality.surveys import Surveys

ENOUGH_REVIEWS = 20  # With fewer, a sample of the tails does not replace an older one.
NEWEST_SAMPLES = 50


@dataclass(frozen=True)
class Estimate:
    category: Category
    drawn_at: datetime | None = None
    tail: int | None = None
    reviewed: int = 0
    found: int = 0
    missed: Interval | Missed | None = None
    readings_to_halve: int | None = None


def estimates_for(user: User) -> list[Estimate]:
    categories = worked_categories(user)
    surveys, best = Surveys(current_matrix(), categories), _from_tail_samples(categories)
    for category in categories:
        survey = surveys.of(category)
        if survey and len(survey.sampled) >= min(FEWEST_READINGS, best[category.pk].reviewed):
            best[category.pk] = Estimate(
                category,
                surveys.drawn_at(category),
                *survey.tail(),
                survey.missed(),
                survey.readings_to_halve(),
            )
    return list(best.values())


def _from_tail_samples(categories: list[Category]) -> dict[int, Estimate]:
    """Older releases drew from the tails alone. The newest such sample that was read far enough counts."""
    best = {category.pk: Estimate(category) for category in categories}
    draws = Draw.objects.filter(status=Draw.Status.REVIEWED, chance=None)
    samples = list(draws.values_list("sample", flat=True).order_by("-sample_id").distinct()[:NEWEST_SAMPLES])
    reviewed, found = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
    for sample, in_tails_of, belongs_in in draws.filter(sample__in=samples).values_list(
        "sample", "in_tails_of", "belongs_in"
    ):
        reviewed.update((sample, pk) for pk in in_tails_of)
        found.update((sample, pk) for pk in belongs_in if pk in in_tails_of)
    tails = Tail.objects.filter(sample__in=samples, category__in=best).select_related("sample")
    for tail in tails.order_by("-sample_id"):
        newer, key = best[tail.category_id], (tail.sample_id, tail.category_id)
        is_thin = newer.reviewed < min(ENOUGH_REVIEWS, newer.tail or 0, reviewed[key])
        if newer.missed is None or is_thin:
            counts = tail.size, reviewed[key], found[key]
            best[tail.category_id] = Estimate(
                newer.category, tail.sample.drawn_at, *counts, estimate_missed(*counts)
            )
    return best
