"""Words and their ids. They live in the database, so that no process holds them all."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from ingest.bulk import MAX_PARAMETERS, insert_rows, pairs
from ingest.languages import message_languages
from lexicons.corpus import BOUNDARY, Corpus
from lexicons.keywords import Keyword, KeywordMatcher
from lexicons.stems import Stemmer, stemmer_for
from triage.categories.matrix.arrays import Matrix, Rows
from triage.categories.models import Ledger, Word, WordBase


def stemmer() -> Stemmer:
    return stemmer_for(tuple(message_languages()))


def stored_stemmer() -> Stemmer:
    """The one that made the stored stems. After a change of languages it stays until they are remade."""
    return stemmer_for(languages_at(Ledger.load()))


def languages_at(ledger: Ledger) -> tuple[str, ...]:
    return tuple(ledger.languages.split(",") if ledger.languages else message_languages())


_pairs = partial(pairs, Word)


def intern(words: Collection[str]) -> dict[str, int]:
    """Each word's id, new words included. Call it inside `changing()`."""
    ids = {"": BOUNDARY, **ids_of(set(words) - {""})}
    if new := sorted(set(words) - ids.keys()):
        stored = stored_stemmer()
        insert_rows(Word, ["text", "stem"], list(zip(new, stored.stems(new), strict=True)))
        ids |= ids_of(new)
        bases = [(ids[word], base) for word in new for base in stored.other_bases(word)]
        insert_rows(WordBase, ["word_id", "text"], bases)
    return ids


def ids_of(words: Collection[str]) -> dict[str, int]:
    return dict(_pairs("text", "id", words))


def texts_of(word_ids: Iterable[int]) -> list[str]:
    wanted = [int(word_id) for word_id in word_ids]
    found = dict(_pairs("id", "text", wanted))
    return [found.get(word_id, "") for word_id in wanted]


class StoredWords:
    """The index that keyword matching asks."""

    def with_bases(self, bases: Iterable[str]) -> dict[str, list[int]]:
        found, remaining = defaultdict(list), iter(bases)
        while chunk := list(islice(remaining, MAX_PARAMETERS // 2)):
            by_stem = Word.objects.filter(stem__in=chunk).values_list("stem", "id")
            by_base = WordBase.objects.filter(text__in=chunk).values_list("text", "word")
            for base, word_id in by_stem.union(by_base, all=True):
                found[base].append(word_id)
        return dict(found)

    def with_prefix(self, prefix: str) -> list[int]:
        by_base = _starting(WordBase.objects.all(), prefix).values_list("word", flat=True)
        return list(words_starting(prefix).values_list("id", flat=True).union(by_base, all=True))

    def with_texts(self, texts: Collection[str]) -> dict[str, int]:
        return ids_of(texts)


def words_starting(prefix: str) -> Any:
    return _starting(Word.objects.all(), prefix)


def _starting(words: QuerySet[Any], prefix: str) -> Any:
    words = words.filter(text__startswith=prefix)
    # SQLite uses no index for LIKE; PostgreSQL's collations make a range unreliable.
    return (
        words.filter(text__range=(prefix, prefix + "\U0010ffff")) if connection.vendor == "sqlite" else words
    )


def matcher_for(keywords: Sequence[Keyword]) -> KeywordMatcher:
    """Make it after the matrix that it is to search, so that it knows all of that one's words."""
    return KeywordMatcher(keywords, stored_stemmer(), StoredWords())


def corpus_of(matrix: Matrix, rows: Rows) -> tuple[Corpus, np.ndarray]:
    """Some rows with a vocabulary of their own, and the stored id of each of its words."""
    ids, offsets = matrix.sequences(rows)
    is_used = np.zeros(matrix.width, bool)
    is_used[BOUNDARY] = is_used[ids] = True
    word_ids = np.flatnonzero(is_used)
    return Corpus(texts_of(word_ids), (np.cumsum(is_used, dtype=np.int32) - 1)[ids], offsets), word_ids
