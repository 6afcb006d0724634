"""The screen's models, fitted on the shipped examples and on whatever an installation has taught them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from lexicons.fillers import FILLERS
from lexicons.screening import ORDINARY, shipped_examples
from lexicons.words import split_words
from ranking.encoder import Encoder
from ranking.screen.features import Features
from ranking.screen.meanings import Meanings
from ranking.screen.model import ScreenModel, fit_screen

logger = logging.getLogger(__name__)

PASSAGE_WORDS = 70  # A longer text is read in overlapping passages, so that a report cannot drown in it.
MOST_TELLING_WORDS = 4


class Lesson(NamedTuple):
    text: str
    label: str
    importance: float = 1


def fit_model(lessons: Sequence[Lesson] = ()) -> ScreenModel:
    """It starts afresh. From an earlier model, the solver can stop before it has learnt one new sentence."""
    texts, labels, importance = zip(*_with_shipped(lessons), strict=True)
    return fit_screen(Features.of(texts), labels, np.array(importance))


def fit_meanings(encoder: Encoder, lessons: Sequence[Lesson] = ()) -> Meanings:
    is_report = np.array([lesson.label != ORDINARY for lesson in _with_shipped(lessons)])
    return Meanings.of(encoder, [lesson.text for lesson in lessons], is_report)


def _with_shipped(lessons: Sequence[Lesson]) -> list[Lesson]:
    shortened = [each._replace(text=" ".join(each.text.split()[:PASSAGE_WORDS])) for each in lessons]
    return [Lesson(*example) for example in shipped_examples()] + shortened


@cache
def shipped_model() -> ScreenModel:
    return fit_model()


@dataclass(frozen=True)
class Screen:
    by_words: ScreenModel
    by_meaning: Meanings | None = None
    encoder: Encoder | None = None

    @property
    def labels(self) -> list[str]:
        return self.by_words.labels

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, labels], each from the text's most suspect passage."""
        by_text = [_passages(text) for text in texts]
        found = self._of_passages([passage for passages in by_text for passage in passages])
        owners = np.repeat(np.arange(len(texts)), [len(passages) for passages in by_text])
        order = np.lexsort((found[:, 0], owners))
        return found[order[np.searchsorted(owners, np.arange(len(texts)))]]

    def _of_passages(self, passages: list[str]) -> np.ndarray:
        features = Features.of(passages)
        if self.by_meaning and self.encoder:
            try:
                return self.by_words.probabilities(
                    features, self.by_meaning.log_odds(self.encoder.embed(passages))
                )
            except Exception:  # The encoder's libraries have no error class more exact than this.
                logger.exception("The sentence encoder failed, so the words alone screen these messages")
        return self.by_words.probabilities(features)

    def telling_words(self, texts: Sequence[str]) -> list[str]:
        """The words without which the most suspect of the texts would be much less so, in its order."""
        passages = [passage for text in texts for passage in _passages(text)]
        words = passages[int(self.by_words.probabilities(Features.of(passages))[:, 0].argmin())].split()
        shorter = [" ".join(words[:at] + words[at + 1 :]) for at in range(len(words))]
        ordinary = np.log(self.by_words.probabilities(Features.of([" ".join(words), *shorter]))[:, 0] + 1e-30)
        gains = (ordinary[1:] - ordinary[0]) * [not FILLERS.issuperset(split_words(word)) for word in words]
        strongest = [
            at for at in np.argsort(-gains)[:MOST_TELLING_WORDS] if gains[at] > max(gains.max() / 3, 0.1)
        ]
        return list(dict.fromkeys(words[at].strip('.,;:!?،؟"()') for at in sorted(strongest)))


def _passages(text: str) -> list[str]:
    if len(text) < 2 * PASSAGE_WORDS or len(words := split_words(text)) <= PASSAGE_WORDS:
        return [text]
    step = PASSAGE_WORDS // 2
    return [" ".join(words[start : start + PASSAGE_WORDS]) for start in range(0, len(words) - step, step)]
