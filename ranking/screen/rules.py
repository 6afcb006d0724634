"""Which texts the restricted categories hold, and why. The server and the `screen` command share this."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from lexicons.corpus import Corpus
from lexicons.keywords import Keyword, KeywordMatcher, index_words
from lexicons.readings import Reading
from lexicons.stems import Stemmer
from ranking.screen.screen import Screen

Target = TypeVar("Target", bound=Hashable)

# A keyword that only a spelling guess finds holds a text from this score, which is far below any threshold.
CORROBORATING_SCORE = 0.3
URGENT_KINDS = ("abuse", "children", "self-harm")
URGENT_SCORE = 0.9
# Reports of these kinds shade into each other. One whose own kind has no category goes to the nearest.
NEAREST_KINDS = {
    "abuse": ("children", "exploitation"),
    "children": ("abuse", "exploitation"),
    "exploitation": ("abuse", "children"),
}


class Hold(NamedTuple):
    row: int
    target: Hashable
    cause: Literal["keyword", "spelling", "screen"]


class Judgement(NamedTuple):
    holds: list[Hold]
    scores: np.ndarray  # how likely each text is to be of a kind that is screened for
    is_urgent: np.ndarray


@dataclass(frozen=True)
class Rules(Generic[Target]):
    """A target stands for a restricted category."""

    keywords: Mapping[Target, Sequence[Keyword]]
    stemmer: Stemmer
    screen: Callable[[], Screen]  # It is loaded only if it is needed.
    targets: Mapping[str, Target] = field(default_factory=dict)  # by the screen's label
    threshold: float = 1
    abbreviations: Collection[str] = ()  # An expert has said how these are read, so that is no guess.

    def judge(
        self, texts: Sequence[str], readings: Sequence[Reading], corpus: Corpus | None = None
    ) -> Judgement:
        """The screen leaves alone what a keyword holds, since a second hold would show it to more people.

        `corpus` is that of the readings, if the caller has made it already.
        """
        scores, suspects, is_urgent = self._screened(texts)
        sure, guessed = self._keyword_holds(readings, corpus or Corpus.from_readings(readings))
        taken = {hold.row for hold in sure}
        holds = sure + [hold for hold in suspects if hold.row not in taken]
        taken |= {hold.row for hold in suspects}
        if guessed := [hold for hold in guessed if hold.row not in taken]:
            support = 1 - self.screen().probabilities([texts[hold.row] for hold in guessed])[:, 0]
            holds += [
                hold for hold, score in zip(guessed, support, strict=True) if score >= CORROBORATING_SCORE
            ]
        return Judgement(holds, scores, is_urgent)

    def _screened(self, texts: Sequence[str]) -> tuple[np.ndarray, list[Hold], np.ndarray]:
        if not (self.targets and texts):
            return np.zeros(len(texts)), [], np.zeros(len(texts), bool)
        screen, targets = self.screen(), list(dict.fromkeys(self.targets.values()))
        chances = screen.probabilities(texts)
        routes = [[self._target_of(label) == target for target in targets] for label in screen.labels]
        by_target = chances @ np.array(routes)
        scores = by_target.sum(axis=1)
        is_suspect = scores >= self.threshold
        suspects = [
            Hold(row, targets[by_target[row].argmax()], "screen")
            for row in np.flatnonzero(is_suspect).tolist()
        ]
        return scores, suspects, is_suspect & (chances @ np.isin(screen.labels, URGENT_KINDS) >= URGENT_SCORE)

    def _target_of(self, label: str) -> Target | None:
        nearest = (label, *NEAREST_KINDS.get(label, ()))
        return next((self.targets[each] for each in nearest if each in self.targets), None)

    def _keyword_holds(self, readings: Sequence[Reading], corpus: Corpus) -> tuple[list[Hold], list[Hold]]:
        """Those that are certain, and those that rest on a spelling guess."""
        matched = self._matches(corpus)
        rows = sorted({row for row, _target in matched})
        written = self._matches(Corpus.from_sequences(readings[row].written for row in rows), rows)
        expanded = self._matches(
            Corpus.from_sequences(self._without_guesses(readings[row]).read for row in rows), rows
        )
        sure = [Hold(*match, "keyword" if match in written else "spelling") for match in written | expanded]
        return sure, [
            Hold(*match, "spelling") for match in matched if match not in written and match not in expanded
        ]

    def _without_guesses(self, reading: Reading) -> Reading:
        written = reading.written
        return Reading.of(
            written,
            [
                change
                for change in reading.changes
                if " ".join(written[change[0] : change[1]]) in self.abbreviations
            ],
        )

    def _matches(self, corpus: Corpus, rows: Sequence[int] = ()) -> dict[tuple[int, Target], None]:
        """An ordered set of rows and targets. `rows` numbers the messages, if they are not all the texts."""
        if not (len(corpus) and any(self.keywords.values())):
            return {}
        index = index_words(corpus.words, self.stemmer)
        return {
            (rows[at] if rows else at, target): None
            for target, keywords in self.keywords.items()
            for at in np.flatnonzero(
                KeywordMatcher(keywords, self.stemmer, index).matches(corpus.ids, corpus.offsets)
            ).tolist()
        }
