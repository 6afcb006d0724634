"""Scores and keyword matches for every row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import Max
from numpy.typing import NDArray

from lexicons.corpus import bag_of
from lexicons.keywords import Keyword
from ranking.model import WordModel
from triage.categories.matrix import Mask, Matrix
from triage.categories.models import Category, ModelVersion
from triage.categories.row_cache import RowCache, share
from triage.categories.vocabulary import matcher_for

_matches, _scores = RowCache(40), RowCache(96)


def keyword_matches(matrix: Matrix, keywords: Sequence[Keyword]) -> Mask:
    return _matches.get(
        matrix, tuple(keywords), lambda start: matcher_for(keywords).matches(*matrix.sequences_from(start))
    )


@dataclass(frozen=True)
class Ranker:
    """One version of one category's model. Until the first fit there is none, and keywords alone rank."""

    category: Category
    version: ModelVersion | None

    @property
    def version_id(self) -> int:
        return self.version.pk if self.version else 0

    @cached_property
    def keywords(self) -> list[Keyword]:
        if self.version:
            return self.version.patterns()
        return [keyword.pattern() for keyword in self.category.keywords.all()]

    @cached_property
    def model(self) -> WordModel | None:
        return WordModel.from_bytes(bytes(self.version.weights)) if self.version else None

    def matches(self, matrix: Matrix) -> Mask:
        return keyword_matches(matrix, self.keywords)

    def scores(self, matrix: Matrix) -> NDArray[np.float32]:
        """Log-odds for every row."""
        if self.version is None:
            return self.matches(matrix).astype(np.float32)
        return _scores.get(matrix, self._key, lambda start: self._scores_from(matrix, start))

    def wanted(self, matrix: Matrix) -> Mask:
        """Rows that match a keyword, or that a model which has earned trust thinks likelier than not."""
        if not (self.version and self.version.trusted):
            return self.matches(matrix)
        return self.matches(matrix) | (self.scores(matrix) > 0)

    def guesses(self, ids: NDArray, offsets: NDArray, matches: Mask) -> Mask:
        """Of messages that are not in the matrix, those without a keyword that a trusted model would take."""
        if not (self.version and self.version.trusted and self.model):
            return np.zeros(len(matches), bool)
        return ~matches & (self.model.score(bag_of(ids, offsets, int(ids.max(initial=0)) + 1), matches) > 0)

    def prepare(self, matrix: Matrix) -> None:
        """Score every row for this machine's pages, before the version is saved and they ask for it."""
        share(matrix, tuple(self.keywords), self.matches(matrix))
        share(matrix, self._key, self._scores_from(matrix, 0))

    @property
    def _key(self) -> tuple[int, float]:
        assert self.version
        return self.category.pk, self.version.created_at.timestamp()

    def _scores_from(self, matrix: Matrix, start: int) -> NDArray[np.float32]:
        assert self.model
        matches = self.matches(matrix)
        blocks = [self.model.score(bag, matches[rows]) for rows, bag in matrix.bag_blocks(start)]
        return np.concatenate([np.empty(0, np.float32), *blocks], dtype=np.float32)


def rankers_for(categories: Iterable[Category]) -> list[Ranker]:
    """The newest version of each. Weights are fetched only if something must be scored."""
    categories = list(categories)
    newest = ModelVersion.objects.filter(category__in=categories).values("category").annotate(last=Max("pk"))
    versions = ModelVersion.objects.filter(pk__in=newest.values("last")).defer("weights")
    by_category = {version.category_id: version for version in versions}
    return [Ranker(category, by_category.get(category.pk)) for category in categories]


def ranker_for(category: Category) -> Ranker:
    return rankers_for([category])[0]
