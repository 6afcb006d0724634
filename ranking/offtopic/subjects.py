"""Whether a reply shares a subject with its question. The starter lists know that `hungry` is about food."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import softmax

from lexicons.corpus import Corpus
from lexicons.keywords import Keyword, KeywordMatcher, index_words
from lexicons.starters import starter_lists
from lexicons.stems import Stemmer
from ranking.encoder import unit_rows
from ranking.offtopic.learnt import Embedder

_HINT = 0.5
_DOUBT_LEFT_BY_A_KEYWORD = 0.3
_ANOTHER_SUBJECT = 0.6  # How much it counts against a reply, as a share of what the same one counts for it.
_TEMPERATURE = 0.05
# These are ways of speaking, which fit any subject.
_NO_SUBJECTS = ("Questions", "Rumours", "Thanks")


@cache
def _lists(languages: tuple[str, ...]) -> list[list[Keyword]]:
    return [each.keywords_in(languages) for each in starter_lists(languages) if each.name not in _NO_SUBJECTS]


def keyword_counts(corpus: Corpus, stemmer: Stemmer) -> np.ndarray:
    """[texts, subjects]. A hint counts as half a keyword."""
    index, lists = index_words(corpus.words, stemmer), _lists(stemmer.languages)
    counts = np.zeros((len(corpus), len(lists)))
    for at, keywords in enumerate(lists):
        hits = KeywordMatcher(keywords, stemmer, index).hits(corpus.ids, corpus.offsets)
        counts[:, at] = hits @ np.array([1 if each.strength == "strong" else _HINT for each in keywords])
    return counts


def agreement_in_words(question: np.ndarray, replies: np.ndarray) -> np.ndarray:
    """From keyword counts: up to 1 for the question's subject, and below 0 for only other subjects."""
    asked = question / question.max(initial=1)
    spoken_of = 1 - _DOUBT_LEFT_BY_A_KEYWORD**replies
    shared = (asked * spoken_of).max(axis=1, initial=0)
    others = ((asked == 0) * spoken_of).max(axis=1, initial=0)
    return shared - _ANOTHER_SUBJECT * asked.max(initial=0) * others * (1 - shared)


def subject_vectors(encoder: Embedder, languages: Sequence[str]) -> np.ndarray:
    """The mean meaning of each list. English stands in for a language that has no lists."""
    lists = _lists(tuple(languages)) or _lists(("en",))
    strong = ([each.text for each in keywords if each.strength == "strong"] for keywords in lists)
    return unit_rows(np.array([encoder.embed(texts).mean(axis=0) for texts in strong if texts]))


def agreement_in_meaning(question: np.ndarray, replies: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """From vectors: how much closer each reply is to the question's subjects than to the average one."""
    return replies @ (softmax(subjects @ question / _TEMPERATURE) @ subjects - subjects.mean(axis=0))
