"""Keeps keyword matchers. Making one costs far more than matching the few messages that have just come."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from lexicons.keywords import Keyword, KeywordMatcher
from triage.categories.matrix.arrays import Matrix
from triage.categories.matrix.vocabulary import StoredWords, stored_stemmer
from triage.categories.models import Word

MOST_MATCHERS = 30
MOST_NEW_WORDS = 2000


class _AskedWords(StoredWords):
    """Remembers what a matcher asked for, since only a new word of that kind can put it out of date."""

    def __init__(self) -> None:
        self.asked: set[str] = set()
        self.prefixes: tuple[str, ...] = ()

    def with_bases(self, bases: Iterable[str]) -> dict[str, list[int]]:
        self.asked.update(bases := list(bases))
        return super().with_bases(bases)

    def with_prefix(self, prefix: str) -> list[int]:
        self.prefixes += (prefix,)
        return super().with_prefix(prefix)

    def with_texts(self, texts: Collection[str]) -> dict[str, int]:
        self.asked.update(texts)
        return super().with_texts(texts)

    def is_good_for(self, first_id: int, end_id: int) -> bool:
        """Whether none of the words in this range of ids is one that it asked for."""
        if not 0 < end_id - first_id <= MOST_NEW_WORDS:
            return end_id <= first_id
        new = Word.objects.filter(pk__range=(first_id, end_id - 1)).values_list("text", "stem", "bases__text")
        forms = {form for word in new for form in word if form}
        return self.asked.isdisjoint(forms) and not any(form.startswith(self.prefixes) for form in forms)


class _Kept(NamedTuple):
    matcher: KeywordMatcher
    words: _AskedWords
    width: int


_kept: OrderedDict[Hashable, _Kept] = OrderedDict()
_lock = threading.Lock()


def matcher_in(matrix: Matrix, keywords: Sequence[Keyword]) -> KeywordMatcher:
    """It knows all the words of this matrix."""
    key = matrix.folder, tuple(keywords)
    kept = _kept.get(key)
    if not (kept and kept.words.is_good_for(kept.width, matrix.width)):
        words = _AskedWords()
        kept = _Kept(KeywordMatcher(keywords, stored_stemmer(), words), words, matrix.width)
    with _lock:
        _kept[key] = kept._replace(width=max(kept.width, matrix.width))
        _kept.move_to_end(key)
        if len(_kept) > MOST_MATCHERS:
            _kept.popitem(last=False)
    return kept.matcher
