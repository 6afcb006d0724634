"""What many categories' models say of each row, in one array, so that no page need score them all."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lexicons.keywords import Keyword
from ranking.model import PRIOR_ODDS, WordModel
from ranking.shared import CODES, ModelStack, Scored, pairs_in, summary_type
from triage.categories.learning.scores import MOST_SHARED_SCORES, Ranker, load_models, rankers_for
from triage.categories.matrix import row_cache
from triage.categories.matrix.arrays import BLOCK_ROWS, Mask, Matrix, Rows
from triage.categories.matrix.category_sets import CategorySets
from triage.categories.matrix.matchers import matcher_in
from triage.categories.models import Category, ModelVersion
from triage.core.request_cache import once_per_request

BLOCK_CELLS = 1_000_000  # rows times categories
FEWEST_SHARED_MODELS = 20  # Reading more than these from the database would keep a page waiting.
MOST_PREPARED_PANELS = 12
MOST_STACK_BYTES = 20_000_000

Matcher = Callable[[Rows], Mask]  # keyword matches [rows, categories]
Scorer = Callable[[Rows], tuple[NDArray, Mask]]  # the scores too, first

_summaries = row_cache.RowCache(40, shared=True)
_stacks: OrderedDict[tuple[Path, str], ModelStack] = OrderedDict()  # the least recently used first
_stacks_lock = threading.Lock()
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
        """A `ranking.shared.summary_type` for every row."""
        return _summaries.get(matrix, self.key, lambda start: self._summaries_from(matrix, start))

    def best_codes(self, matrix: Matrix, rows: Rows) -> NDArray:
        """The `ranking.shared.CODES` of these rows."""
        codes, bits = np.empty(len(rows), CODES), self.summaries(matrix)["all_matched"]

        def match(block: Rows) -> Mask:
            return np.unpackbits(bits[block], axis=1, count=len(self.rankers)).view(bool)

        for part, scored in self._scored_blocks(matrix, rows, match):
            codes[part] = scored.best_codes()
        return codes

    def unread_codes(self, codes: NDArray, read: CategorySets, asked: Mask) -> Mask:
        """Of some codes [rows, codes] among some rows' best, those in which the row is unread."""
        unread, at = asked.copy(), np.nonzero(asked & read.any()[:, None])
        unread[at] = ~read.has_each(self.category_ids.tolist(), at[0], codes["code"][at])
        return unread

    def unread_pairs(self, bits: NDArray, read: CategorySets) -> tuple[Rows, NDArray]:
        """Each of some rows with each category that has a bit there and has not read it, by their places."""
        at, places = pairs_in(bits)
        is_unread = ~read.has_each(self.category_ids.tolist(), at, places)
        return at[is_unread], places[is_unread]

    def has_unread(self, bits: NDArray, read: CategorySets) -> Mask:
        """Whether each of some rows has such a category."""
        return np.bincount(self.unread_pairs(bits, read)[0], minlength=len(bits)) > 0

    def prepare(self, matrix: Matrix) -> None:
        """Summarise every row for this machine's pages, before they ask."""
        if _is_worth_sharing(matrix, len(self.rankers)) and not row_cache.is_shared(matrix, self.key):
            row_cache.share(matrix, self.key, self._summaries_from(matrix, 0), always=True)

    def _summaries_from(self, matrix: Matrix, start: int) -> NDArray:
        rows, word_counts = np.arange(start, len(matrix)), np.diff(matrix.bag_offsets[start:])
        summaries = np.empty(len(rows), summary_type(len(self.rankers)))
        for part, scored in self._scored_blocks(matrix, rows):
            summaries[part] = scored.summaries(word_counts[part])
        return summaries

    def _scored_blocks(
        self, matrix: Matrix, rows: Rows, match: Matcher | None = None
    ) -> Iterator[tuple[slice, Scored]]:
        """The rows in blocks that keep memory small."""
        if len(rows):
            stack, size = self._stack(matrix), BLOCK_CELLS // max(len(self.rankers), 30)
            read = self._ready_scores(matrix, len(rows)) or self._scorer(matrix, stack, match)
            for part in (slice(first, first + size) for first in range(0, len(rows), size)):
                yield part, Scored(*read(rows[part]), self.trusted, stack.shares)

    def _ready_scores(self, matrix: Matrix, rows: int) -> Scorer | None:
        """A few categories have every row scored for their own queues, so a refit of one scores no other."""
        is_ready = 0 < len(self.rankers) <= MOST_SHARED_SCORES and all(each.version for each in self.rankers)
        if not is_ready or rows < row_cache.SMALLEST_SHARED_ROWS:
            return None
        scores = [each.scores(matrix) for each in self.rankers]
        matches = [each.matches(matrix) for each in self.rankers]
        return lambda block: (_columns(scores, block), _columns(matches, block))

    def _scorer(self, matrix: Matrix, stack: ModelStack, match: Matcher | None) -> Scorer:
        match = match or _matcher(matrix, [ranker.keywords for ranker in self.rankers])
        return lambda block: (stack.scores(matrix.bag(block), matches := match(block)), matches)

    def _stack(self, matrix: Matrix) -> ModelStack:
        key = matrix.folder, self.key
        stack = _stacks.get(key) or self._load_stack(matrix)
        with _stacks_lock:
            _stacks[key] = stack
            _stacks.move_to_end(key)
            while len(_stacks) > 1 and (
                len(_stacks) > MOST_PREPARED_PANELS
                or sum(each.weights.nbytes for each in _stacks.values()) > MOST_STACK_BYTES
            ):
                _stacks.popitem(last=False)
        return stack

    def _load_stack(self, matrix: Matrix) -> ModelStack:
        """It is shared too, since each process needs it for suggestions and for new messages."""
        keys = {field.name: (self.key, field.name) for field in fields(ModelStack)}
        found = {name: row_cache.read_table(matrix, key) for name, key in keys.items()}
        if len(tables := {name: each for name, each in found.items() if each is not None}) == len(keys):
            return ModelStack(**tables)
        stack = ModelStack.of([model or _UNFITTED for model in load_models(self.rankers)])
        if _is_worth_sharing(matrix, len(self.rankers)):
            for name, key in keys.items():
                row_cache.write_table(matrix, key, getattr(stack, name))
        return stack


def wanted_counts(all_wanted: NDArray, mask: Mask) -> NDArray[np.int64]:
    """From that field of the summaries, how many rows of the mask each place wants."""
    counts = np.zeros((all_wanted.shape[1], 256), np.int64)
    for first in range(0, len(mask), BLOCK_ROWS):
        block, chosen = all_wanted[first : first + BLOCK_ROWS], mask[first : first + BLOCK_ROWS]
        for place, octets in enumerate(block.T):
            counts[place] += np.bincount(octets * chosen, minlength=256)
    return (counts @ np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)).ravel()


@once_per_request
def open_panel() -> Panel:
    """The newest models of all the categories that are neither restricted nor archived."""
    return Panel.of(rankers_for(Category.objects.filter(restricted=False, archived=False)))


def prepare_panels(matrix: Matrix, coming: Sequence[ModelVersion] = ()) -> None:
    """For all the categories, and for the largest sets that staff are limited to.

    `coming` are versions that are about to be saved.
    """
    categories = list(Category.objects.filter(restricted=False, archived=False))
    if not _is_worth_sharing(matrix, len(categories)):
        return
    rankers = {ranker.category.pk: ranker for ranker in rankers_for(categories)}
    rankers |= {
        each.category_id: Ranker(each.category, each) for each in coming if each.category_id in rankers
    }
    limits = defaultdict(set)
    members = Category.members.through.objects.filter(user__is_limited=True, user__is_active=True)
    for user_id, category_id in members.filter(category__in=categories).values_list("user", "category"):
        limits[user_id].add(category_id)
    sets = {frozenset(rankers), *map(frozenset, limits.values())}
    for ids in sorted(sets, key=lambda ids: (-len(ids), sorted(ids)))[:MOST_PREPARED_PANELS]:
        Panel.of(rankers[pk] for pk in ids).prepare(matrix)


def _is_worth_sharing(matrix: Matrix, categories: int) -> bool:
    return categories >= FEWEST_SHARED_MODELS or len(matrix) >= row_cache.SMALLEST_SHARED_ROWS


def _columns(arrays: Sequence[NDArray], rows: Rows) -> NDArray:
    """[rows, arrays]. Each column lies in one piece, which makes sums across them quick."""
    return np.stack([array.take(rows) for array in arrays]).T


def _matcher(matrix: Matrix, lists: Sequence[Sequence[Keyword]]) -> Matcher:
    """Lists that have the same exclusions, as most have none, need only one pass."""
    groups: dict[frozenset[Keyword], list[tuple[Keyword, int]]] = {}
    for place, keywords in enumerate(lists):
        exclusions = frozenset(each for each in keywords if each.strength == "exclusion")
        groups.setdefault(exclusions, []).extend((k, place) for k in keywords if k.strength == "strong")
    matchers = [
        (
            matcher_in(matrix, [*(each for each, _ in strong), *exclusions]),
            np.array([at for _, at in strong], int),
        )
        for exclusions, strong in groups.items()
    ]

    def match(block: Rows) -> Mask:
        (ids, offsets), matches = matrix.sequences(block), np.zeros((len(block), len(lists)), bool)
        for matcher, owners in matchers:
            rows, numbers = matcher.hits(ids, offsets).nonzero()
            matches[rows, owners[numbers]] = True
        return matches

    return match
