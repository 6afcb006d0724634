"""Scores and keyword matches for every row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.functional import cached_property
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from lexicons.corpus import bag_of
from lexicons.keywords import Keyword
from ranking.model import WordModel
from triage.categories.matrix.arrays import Mask, Matrix
from triage.categories.matrix.matchers import matcher_in
from triage.categories.matrix.row_cache import SMALLEST_SHARED_ROWS, RowCache, is_shared, share
from triage.categories.matrix.word_rows import matching_rows
from triage.categories.models import Category, ModelVersion
from triage.core.errors import ConflictError
from triage.core.queries import built_once

MOST_SHARED_SCORES = 50

# Keyword matches include people's searches, which are not worth sharing through files.
_matches = RowCache(30, shared=False)
_scores, _wanted = RowCache(50, shared=True), RowCache(26, shared=True)


class OrderChangedError(ConflictError):
    def __init__(self) -> None:
        super().__init__(_("The order has changed since this page was given. Start again from the top."))


def keyword_matches(matrix: Matrix, keywords: Sequence[Keyword]) -> Mask:
    def matches_from(start: int) -> Mask:
        matcher = matcher_in(matrix, keywords)
        return matcher.matches(*matrix.sequences_from(start)) if start else matching_rows(matrix, matcher)

    return _matches.get(matrix, tuple(keywords), matches_from)


@lru_cache(maxsize=32)
def _stored_model(version_id: int, key: tuple[int, float]) -> WordModel:
    """`key` tells apart versions that have one id in two databases, as after a restore."""
    weights = ModelVersion.objects.filter(pk=version_id).values_list("weights", flat=True).first()
    if weights is None:
        raise OrderChangedError
    return WordModel.from_bytes(weights)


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
        return self.category.patterns()

    @cached_property
    def model(self) -> WordModel | None:
        if self.version is None:
            return None
        if self.version.pk is None:
            return WordModel.from_bytes(self.version.weights)
        # A copy, since a model in use grows a table as wide as the vocabulary.
        return replace(_stored_model(self.version.pk, self.key))

    def matches(self, matrix: Matrix) -> Mask:
        return keyword_matches(matrix, self.keywords)

    def scores(self, matrix: Matrix) -> NDArray[np.float32]:
        """Log-odds for every row."""
        if self.version is None:
            return self.matches(matrix).astype(np.float32)
        return _scores.get(matrix, self.key, lambda start: self._scores_from(matrix, start))

    def wanted(self, matrix: Matrix) -> Mask:
        """Rows that match a keyword, or to which a trusted model gives a probability above one half."""
        if not (self.version and self.version.trusted):
            return self.matches(matrix)

        def wanted_from(start: int) -> Mask:
            return _matched_or_likely(self.matches(matrix)[start:], self.scores(matrix)[start:])

        return _wanted.get(matrix, ("wanted", self.key), wanted_from)

    def guesses(self, ids: NDArray, offsets: NDArray, matches: Mask) -> Mask:
        """Of messages that are not in the matrix, those without a keyword that a trusted model would take."""
        if not (self.version and self.version.trusted and self.model):
            return np.zeros(len(matches), bool)
        return ~matches & (self.model.score(bag_of(ids, offsets, int(ids.max(initial=0)) + 1), matches) > 0)

    def prepare(self, matrix: Matrix, categories: int) -> None:
        """Score every row for this machine's pages, before they ask. `categories` are prepared with it."""
        if len(matrix) < SMALLEST_SHARED_ROWS or is_shared(matrix, self.key):
            return
        matches, is_trusted = self.matches(matrix), self.version and self.version.trusted
        share(matrix, tuple(self.keywords), matches)
        # Of hundreds of queues, few are opened before the next refit. Counts need only what each wants.
        shares_scores = categories <= MOST_SHARED_SCORES
        if is_trusted or shares_scores:
            scores = self._scores_from(matrix, 0)
            if is_trusted:
                share(matrix, ("wanted", self.key), _matched_or_likely(matches, scores))
            if shares_scores:
                share(matrix, self.key, scores)

    @property
    def key(self) -> tuple[int, float]:
        assert self.version
        return self.category.pk, self.version.created_at.timestamp()

    def _scores_from(self, matrix: Matrix, start: int) -> NDArray[np.float32]:
        assert self.model
        matches = self.matches(matrix)
        blocks = [self.model.score(bag, matches[rows]) for rows, bag in matrix.bag_blocks(start)]
        return np.concatenate([np.empty(0, np.float32), *blocks], dtype=np.float32)


def _matched_or_likely(matches: Mask, scores: NDArray[np.float32]) -> Mask:
    return matches | (scores > 0)


def load_models(rankers: Sequence[Ranker]) -> list[WordModel | None]:
    """Their models, with one query for them all."""
    ids = {ranker.version_id for ranker in rankers if ranker.version_id}
    stored = ModelVersion.objects.filter(pk__in=ids).values_list("pk", "weights")
    models = {pk: WordModel.from_bytes(weights) for pk, weights in stored.iterator(20)}
    if len(models) < len(ids):
        raise OrderChangedError
    return [models.get(ranker.version_id) or ranker.model for ranker in rankers]


def rankers_for(categories: Iterable[Category], last_version_id: int | None = None) -> list[Ranker]:
    """The newest version of each, up to a given id. Weights are fetched only if something must be scored."""
    categories = list(categories)
    versions = _newest_versions(tuple(category.pk for category in categories), last_version_id)
    by_category = {version.category_id: version for version in versions}
    return [Ranker(category, by_category.get(category.pk)) for category in categories]


@built_once
def _newest_versions(category_ids: tuple[int, ...], last_id: int | None) -> QuerySet[ModelVersion]:
    stored = ModelVersion.objects.filter(**({} if last_id is None else {"pk__lte": last_id}))
    # Asked in this way, SQLite takes the category from its index. In a row, it lies behind the long weights.
    newer = stored.filter(category=OuterRef("category"), pk__gt=OuterRef("pk"))
    return stored.filter(~Exists(newer), category__in=category_ids).defer("weights")


def ranker_for(category: Category) -> Ranker:
    return rankers_for([category])[0]
