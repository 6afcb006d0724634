"""What many categories' models say of each row, in one array, so that no page need score them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from lexicons.keywords import Keyword
from ranking.model import PRIOR_ODDS, WordModel
from ranking.shared import SUMMARY, ModelStack
from triage.categories.learning.scores import Ranker, load_models
from triage.categories.matrix import row_cache
from triage.categories.matrix.arrays import Mask, Matrix
from triage.categories.matrix.vocabulary import matcher_for

BLOCK_CELLS = 1_000_000  # rows times categories
FEWEST_SHARED_MODELS = 20  # Reading more than these from the database would keep a page waiting.

_summaries = row_cache.RowCache(60, shared=True)
_UNFITTED = WordModel.from_weights(np.zeros(0), PRIOR_ODDS)


@dataclass(frozen=True)
class Panel:
    """One version of each of some unrestricted categories' models, in the order of the categories' ids."""

    rankers: Sequence[Ranker]

    @classmethod
    def of(cls, rankers: Iterable[Ranker]) -> "Panel":
        used = (each for each in rankers if not each.category.restricted and not each.category.archived)
        return cls(sorted(used, key=lambda ranker: ranker.category.pk))

    @cached_property
    def category_ids(self) -> NDArray[np.int64]:
        return np.array([ranker.category.pk for ranker in self.rankers], np.int64)

    @cached_property
    def trusted(self) -> Mask:
        return np.array([bool(ranker.version and ranker.version.trusted) for ranker in self.rankers], bool)

    @cached_property
    def key(self) -> str:
        """Panels with one key give the same summaries."""
        parts = [each.key if each.version else (each.category.pk, each.keywords) for each in self.rankers]
        return blake2b(repr(parts).encode(), digest_size=16).hexdigest()

    def summaries(self, matrix: Matrix) -> NDArray:
        """A `ranking.shared.SUMMARY` for every row."""
        return _summaries.get(matrix, self.key, lambda start: self._summaries_from(matrix, start))

    def prepare(self, matrix: Matrix) -> None:
        """Summarise every row for this machine's pages, before they ask."""
        if self._is_worth_sharing(matrix) and not row_cache.is_shared(matrix, self.key):
            row_cache.share(matrix, self.key, self._summaries_from(matrix, 0), always=True)

    def _is_worth_sharing(self, matrix: Matrix) -> bool:
        return len(self.rankers) >= FEWEST_SHARED_MODELS or len(matrix) >= row_cache.SMALLEST_SHARED_ROWS

    def _summaries_from(self, matrix: Matrix, start: int) -> NDArray:
        stack, match = self._stack(matrix), _matcher([ranker.keywords for ranker in self.rankers])
        summaries = np.empty(len(matrix) - start, SUMMARY)
        size = BLOCK_CELLS // max(len(self.rankers), 30)
        for first in range(start, len(matrix), size):
            rows = np.arange(first, min(first + size, len(matrix)))
            matches = match(*matrix.sequences(rows))
            summaries[rows - start] = stack.summarise(matrix.bag(rows), matches, self.trusted)
        return summaries

    def _stack(self, matrix: Matrix) -> ModelStack:
        """It is shared too, since each process needs it for the messages that arrive later."""
        keys = {field.name: (self.key, field.name) for field in fields(ModelStack)}
        found = {name: row_cache.read_table(matrix, key) for name, key in keys.items()}
        if len(tables := {name: each for name, each in found.items() if each is not None}) == len(keys):
            return ModelStack(**tables)
        stack = ModelStack.of([model or _UNFITTED for model in load_models(self.rankers)])
        if self._is_worth_sharing(matrix):
            for name, key in keys.items():
                row_cache.write_table(matrix, key, getattr(stack, name))
        return stack


def _matcher(lists: Sequence[Sequence[Keyword]]) -> Callable[[NDArray, NDArray], Mask]:
    """Gives [messages, lists]. Lists that have the same exclusions, as most have none, need only one pass."""
    groups: dict[frozenset[Keyword], list[tuple[Keyword, int]]] = {}
    for place, keywords in enumerate(lists):
        exclusions = frozenset(each for each in keywords if each.strength == "exclusion")
        groups.setdefault(exclusions, []).extend((k, place) for k in keywords if k.strength == "strong")
    matchers = [
        (matcher_for([*(each for each, _ in strong), *exclusions]), np.array([at for _, at in strong], int))
        for exclusions, strong in groups.items()
    ]

    def match(ids: NDArray, offsets: NDArray) -> Mask:
        matches = np.zeros((len(offsets) - 1, len(lists)), bool)
        for matcher, owners in matchers:
            rows, numbers = matcher.hits(ids, offsets).nonzero()
            matches[rows, owners[numbers]] = True
        return matches

    return match
