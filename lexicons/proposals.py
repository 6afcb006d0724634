"""Proposes forms of a keyword from a line's own words, for languages and forms that no grammar covers."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice, product
from typing import NamedTuple

SHORTEST_ROOT = 3
LONGEST_AFFIX = 5
LONGEST_LOSS = 2  # A keyword may lose this many letters at one end, such as a last vowel.
FEWEST_WITNESSES = 2


class _Change(NamedTuple):
    """How a word becomes another: it loses some letters at one end, and gains others there."""

    lost: str
    gained: str
    is_at_end: bool

    def of(self, word: str) -> str:
        if self.is_at_end:
            return word.removesuffix(self.lost) + self.gained if word.endswith(self.lost) else ""
        return self.gained + word.removeprefix(self.lost) if word.startswith(self.lost) else ""


class FormProposer:
    """A word is proposed if it is the keyword with an ending, or differs from it as other pairs of words do.

    >>> FormProposer(["bishaan", "bishaanii", "mana", "namoota", "nama"]).forms_of("bishaan")
    ['bishaanii']
    """

    def __init__(self, words: Collection[str]) -> None:
        self._words = {word for word in words if word and not any(map(str.isdigit, word))}
        self._by_edge: dict[tuple[bool, str], list[str]] = defaultdict(list)
        for word, size in product(sorted(self._words), range(1, SHORTEST_ROOT + 1)):
            if len(word) >= SHORTEST_ROOT:
                for is_at_end in (True, False):
                    self._by_edge[is_at_end, _edge(word, size, is_at_end=is_at_end)].append(word)
        self._witnesses = cache(self._count_witnesses)

    def forms_of(self, word: str) -> list[str]:
        if len(word) < SHORTEST_ROOT:
            return []
        forms = (
            change.of(word)
            for change in self._changes_from(word)
            # The pair itself is no witness.
            if (change.is_at_end and not change.lost)
            or self._witnesses(change) - (word in self._words) >= FEWEST_WITNESSES
        )
        return list(dict.fromkeys(forms))

    def _changes_from(self, word: str) -> Iterator[_Change]:
        for is_at_end, way in ((True, 1), (False, -1)):
            for other in self._sharing_edge(word, is_at_end=not is_at_end):
                root = _shared_start(word[::way], other[::way])
                lost, gained = (each[::way][root:][::way] for each in (word, other))
                # Short roots are alike by chance, so the more a word loses, the more it must keep.
                may_lose = min(LONGEST_LOSS, root - SHORTEST_ROOT)
                if other != word and len(lost) <= may_lose and len(gained) <= LONGEST_AFFIX:
                    yield _Change(lost, gained, is_at_end)

    def _count_witnesses(self, change: _Change) -> int:
        """How many pairs of words differ in this way. It stops counting once there are enough."""
        shorter, longer = sorted([change.lost, change.gained], key=len)
        cut = _Change(longer, shorter, change.is_at_end)
        words = self._sharing_edge(longer, is_at_end=change.is_at_end)
        pairs = (
            word for word in words if len(word) > len(longer) + SHORTEST_ROOT and cut.of(word) in self._words
        )
        return len([*islice(pairs, FEWEST_WITNESSES + 1)])

    def _sharing_edge(self, letters: str, *, is_at_end: bool) -> list[str]:
        return self._by_edge.get((is_at_end, _edge(letters, SHORTEST_ROOT, is_at_end=is_at_end)), [])


def _edge(word: str, size: int, *, is_at_end: bool) -> str:
    return word[-size:] if is_at_end else word[:size]


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (mine, theirs) in pairs if mine != theirs), min(len(one), len(other)))
