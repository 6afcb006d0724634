"""Gives the estimator what it needs of a category: its samples, and what staff have read."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property

import numpy as np
from django.db.models import Count, Q
from numpy.typing import NDArray

from ranking.counting import FEWEST_READINGS, LEFT_OUT, MOST_SAMPLES, NO, UNREAD, YES, Round, Survey
from triage.categories.access.visibility import unrestricted_rows
from triage.categories.learning.queues import implied_rows
from triage.categories.learning.scores import Ranker, rankers_for
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.id_sets import unpacked
from triage.categories.models import Category, State
from triage.categories.scheme import with_descendants
from triage.desk.quality.models import Draw, Sample, Tail


class Queues:
    """Where each message stands in some categories. An open category is told nothing by a restricted one."""

    def __init__(self, matrix: Matrix, categories: Sequence[Category]) -> None:
        self.matrix, self.categories = matrix, categories

    @cached_property
    def rankers(self) -> dict[Category, Ranker]:
        return {ranker.category: ranker for ranker in rankers_for(self.categories)}

    def accepted(self, category: Category) -> Mask:
        return self.matrix.accepted.has(*(each.pk for each in self._family(category)))

    def unread(self, category: Category) -> Mask:
        """An implied no is a reading, and so is calling a message spam. An unsure is not."""
        matrix = self.matrix
        noes = matrix.rejected.has(category.pk) | implied_rows(matrix, category)
        return ~(noes | self.accepted(category)) & (matrix.state != State.SPAM.value)

    def head(self, category: Category, by_model: bool = True) -> Mask:
        if category.restricted:
            return np.zeros(len(self.matrix), bool)  # Its head is held, and is never drawn.
        rankers = [self.rankers[each] for each in self._family(category)]
        return np.logical_or.reduce(
            [(each.wanted if by_model else each.matches)(self.matrix) for each in rankers]
        )

    def is_trusted(self, category: Category) -> bool:
        return bool((version := self.rankers[category].version) and version.trusted)

    def _family(self, category: Category) -> list[Category]:
        below = with_descendants(category)[1:]
        return [
            category,
            *(
                each
                for each in below
                if each in self.rankers and (category.restricted or not each.restricted)
            ),
        ]


class Surveys:
    """Everyone's samples count, whoever asks."""

    def __init__(self, matrix: Matrix, categories: Sequence[Category]) -> None:
        self.matrix, self.queues = matrix, Queues(matrix, categories)
        self._readings: dict[int, tuple[Rows, NDArray]] = {}

    def of(self, category: Category) -> Survey | None:
        """It is as long as the matrix several times over, so keep only one at a time."""
        if not (tails := self._tails[category.pk]):
            return None
        matrix, last = self.matrix, tails[-1]
        states = np.where(self.queues.unread(category), np.uint8(UNREAD), np.uint8(NO))
        np.putmask(states, self.queues.accepted(category), YES)
        # Held messages play no part, except that a restricted category keeps those that the sample found.
        cleared = [each.pk for each in with_descendants(category)] if category.restricted else []
        usable = unrestricted_rows(matrix, cleared)
        if category.restricted:
            usable &= ~matrix.held.any() | (states == YES)
        np.putmask(states, ~usable, LEFT_OUT)
        rounds = [
            Round(unpacked(matrix, tail.unread), unpacked(matrix, tail.head), *self._read_in(tail.sample_id))
            for tail in tails
        ]
        late = (matrix.message_id > (last.sample.newest_message or 0)) & ~matrix.labelled & ~matrix.held.any()
        survey = Survey.of(rounds, states, late, self.queues.head(category, last.by_model))
        return survey if len(survey.sampled) else None

    def drawn_at(self, category: Category) -> datetime | None:
        return tails[-1].sample.drawn_at if (tails := self._tails[category.pk]) else None

    @cached_property
    def _tails(self) -> dict[int, list[Tail]]:
        """By category, from old to new. A sample that is hardly begun waits, if there is a better one."""
        read = Count("draws", filter=Q(draws__status=Draw.Status.REVIEWED))
        begun = Sample.objects.exclude(newest_message=None).annotate(read=read).filter(read__gt=0)
        samples = {sample.pk: sample for sample in begun}
        found = defaultdict(list)
        tails = Tail.objects.filter(sample__in=samples, category__in=self.queues.categories)
        for pk, sample, category in tails.order_by("sample_id").values_list("pk", "sample", "category"):
            found[category].append((samples[sample].read, pk))
        chosen = []
        for theirs in found.values():
            enough = FEWEST_READINGS if max(theirs)[0] >= FEWEST_READINGS else 0
            chosen += [pk for count, pk in theirs if count >= enough][-MOST_SAMPLES:]
        by_category = defaultdict(list)
        for tail in sorted(Tail.objects.in_bulk(chosen).values(), key=lambda tail: tail.sample_id):
            tail.sample = samples[tail.sample_id]
            by_category[tail.category_id].append(tail)
        return by_category

    def _read_in(self, sample_id: int) -> tuple[Rows, NDArray]:
        if sample_id not in self._readings:
            draws = Draw.objects.filter(sample=sample_id, status=Draw.Status.REVIEWED)
            chances = dict(draws.values_list("message", "chance"))
            rows = self.matrix.rows_of(chances)
            self._readings[sample_id] = rows[rows >= 0], np.array(list(chances.values()), float)[rows >= 0]
        return self._readings[sample_id]
