"""Turns messages into features, each named `kind:text`.

A message's features depend on that message alone. Whatever is learnt from many messages, such as which
features to keep and how to scale them, is left to `learners`, inside each fold.
"""

import math
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lexicons.cues import ChatLexicon
from lexicons.errors import InputError
from lexicons.stems import Stemmer
from ranking.lab.examples import Examples
from ranking.lab.settings import TAG_GRAMS, WORD_GRAMS, Settings, compile_pattern
from ranking.lab.tokens import MAX_TEXT_LENGTH, TAG_SEPARATOR, grams, is_word, tags_of, tokens_of

MAX_FEATURES = 1_000_000
MAX_OCCURRENCES = 12_000_000
MAX_CELL_LENGTH = 100
PATTERN_SECONDS_EACH = 0.25  # For one expression on one message.
PATTERN_SECONDS_IN_ALL = 20.0
GAP = "…"


class Extracted(NamedTuple):
    names: list[str]  # The names of the columns of `counted`.
    counted: sparse.csr_matrix
    measure_names: list[str]
    measures: np.ndarray  # Quantities, such as length, of shape (messages, measures). NaN where unknown.


class TextFeatures:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._stem = cache(Stemmer(settings.languages).stem)
        self._stop_words = ChatLexicon(settings.languages).fillers
        self._patterns = {pattern: compile_pattern(pattern) for pattern in settings.patterns}
        self._pattern_seconds = 0.0

    def of(self, text: str) -> Iterator[str]:
        """Each feature, as often as it occurs."""
        settings = self.settings
        written = tokens_of(text, settings.punctuation)
        tokens = list(map(self._stem, written)) if settings.stem else written
        tags = tags_of(text, settings.punctuation) if settings.needs_tags else []
        wanted = [not (settings.skip_stop_words and token in self._stop_words) for token in written]
        for kind in dict.fromkeys(settings.extractors):
            if size := WORD_GRAMS.get(kind):
                pairs = zip(grams(tokens, size), grams(wanted, size), strict=True)
                found = [" ".join(gram) for gram, keeps in pairs if any(keeps)]
            elif size := TAG_GRAMS.get(kind):
                found = list(map(" ".join, grams(["BOL", *tags, "EOL"] if size > 1 else tags, size)))
            elif kind == "word_pos":
                triples = zip(tokens, tags, wanted, strict=True)
                found = [token + TAG_SEPARATOR + tag for token, tag, keep in triples if keep]
            elif kind == "non_stop_word":
                found = [""] * any(is_word(token) and token not in self._stop_words for token in written)
            elif kind == "characters":
                found = self._characters(written)
            elif kind == "stretchy":
                found = list(self._stretchy(tokens, wanted))
            else:
                continue
            yield from (f"{kind}:{name}" for name in found)
        for pattern in self._patterns:
            yield from [f"pattern:{pattern}"] * self._matches(pattern, text)

    def _characters(self, tokens: Sequence[str]) -> list[str]:
        line = f"_{'_'.join(tokens)}_"
        sizes = range(self.settings.shortest_characters, self.settings.longest_characters + 1)
        return [line[at : at + size] for size in sizes for at in range(len(line) - size + 1)]

    def _stretchy(self, tokens: Sequence[str], wanted: Sequence[bool]) -> Iterator[str]:
        """Pairs of words around a gap. The name leaves out the gap's width, so any width matches."""
        for left, token in enumerate(tokens):
            for right in range(left + 2, min(left + 2 + self.settings.stretchy_gap, len(tokens))):
                if not (wanted[left] or wanted[right]):
                    continue
                pair = f"{token} {GAP} {tokens[right]}"
                yield pair
                if self.settings.stretchy_words > 2:
                    yield from (f"{before} {pair}" for before in tokens[max(left - 1, 0) : left])
                    yield from (f"{pair} {after}" for after in tokens[right + 1 : right + 2])

    def _matches(self, pattern: str, text: str) -> int:
        started = time.process_time()
        try:
            found = len(self._patterns[pattern].findall(text, timeout=PATTERN_SECONDS_EACH))
        except TimeoutError:
            self._pattern_seconds = math.inf
        self._pattern_seconds += time.process_time() - started
        if self._pattern_seconds > PATTERN_SECONDS_IN_ALL:
            raise InputError(f"The regular expression {pattern!r} takes too long. Make it simpler.")
        return found


def extract(examples: Examples, settings: Settings, known: Extracted | None = None) -> Extracted:
    """With `known`, the result has just its features, so that a model of those can score it."""
    texts = [text[:MAX_TEXT_LENGTH] for text in examples.texts]
    measures: dict[str, Sequence[float]] = {}
    if "length" in settings.extractors:
        measures["length:"] = [len(tokens_of(text, False)) for text in texts]
    nominal = {}
    for name in settings.columns:
        cells, measure = examples.columns[name], f"column:{name}"
        numbers = list(map(_number, cells))
        # A column is a quantity if every filled cell of the labelled messages is a number.
        if measure in known.measure_names if known else None not in numbers:
            measures[measure] = [math.nan if number is None else number for number in numbers]
        else:
            nominal[name] = cells

    features = TextFeatures(settings)
    numbering: dict[str, int] = dict(zip(known.names, count())) if known else defaultdict(count().__next__)
    ids, counts, offsets = array("i"), array("f"), [0]
    for row, text in enumerate(texts):
        found = Counter(features.of(text))
        found.update(
            f"column:{name} = {cells[row][:MAX_CELL_LENGTH]}" for name, cells in nominal.items() if cells[row]
        )
        if known:
            found = Counter({name: times for name, times in found.items() if name in numbering})
        ids.extend(map(numbering.__getitem__, found))
        counts.extend(found.values() if settings.counts else [1] * len(found))
        offsets.append(len(ids))
        if len(numbering) > MAX_FEATURES or len(ids) > MAX_OCCURRENCES:
            raise InputError("These settings make too many features. Choose fewer kinds, or shorter n-grams.")
    counted = sparse.csr_matrix((counts, ids, offsets), shape=(len(texts), len(numbering)), dtype=np.float32)
    quantities = np.array(list(measures.values()), float).reshape(len(measures), len(texts)).T
    return Extracted(list(numbering), counted, list(measures), quantities)


def _number(cell: str) -> float | None:
    """It may have a decimal point or comma. An empty cell is NaN, and one that is no number is None."""
    try:
        number = float(cell.replace(",", ".")) if cell else math.nan
    except ValueError:
        return None
    return number if abs(number) < 1e100 else math.nan
