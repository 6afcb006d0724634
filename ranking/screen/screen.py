"""The screen's models, fitted on the shipped examples and on whatever an installation has taught them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from lexicons.screening import shipped_examples
from lexicons.words import split_words
from ranking.encoder import Encoder
from ranking.screen.features import Features
from ranking.screen.model import ScreenModel, fit_screen

logger = logging.getLogger(__name__)

PASSAGE_WORDS = 70  # A longer text is read in overlapping passages, so that a report cannot drown in it.
MOST_TELLING_WORDS = 4


class Lesson(NamedTuple):
    text: str
    label: str
    importance: float = 1


def fit_model(lessons: Sequence[Lesson] = (), encoder: Encoder | None = None) -> ScreenModel:
    texts = [" ".join(lesson.text.split()[:PASSAGE_WORDS]) for lesson in lessons]
    shipped = shipped_examples()
    labels = [label for _text, label in shipped] + [lesson.label for lesson in lessons]
    importance = np.array([1.0] * len(shipped) + [lesson.importance for lesson in lessons])
    vectors = np.vstack([_shipped_vectors(encoder), encoder.embed(texts)]) if encoder else None
    return fit_screen(Features.of([text for text, _label in shipped] + texts), labels, importance, vectors)


@cache
def shipped_model() -> ScreenModel:
    return fit_model()


@lru_cache(maxsize=1)
def _shipped_vectors(encoder: Encoder) -> np.ndarray:
    return encoder.embed([text for text, _label in shipped_examples()])


@dataclass(frozen=True)
class Screen:
    by_words: ScreenModel
    by_meaning: ScreenModel | None = None  # It has the same labels, and needs the encoder.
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
                return self.by_meaning.probabilities(features, self.encoder.embed(passages))
            except Exception:  # The encoder's libraries have no error class more exact than this.
                logger.exception("The sentence encoder failed, so the words alone screen these messages")
        return self.by_words.probabilities(features)

    def telling_words(self, texts: Sequence[str]) -> list[str]:
        """The words without which the most suspect of the texts would be much less so, in its order."""
        passages = [passage for text in texts for passage in _passages(text)]
        words = passages[int(self.by_words.probabilities(Features.of(passages))[:, 0].argmin())].split()
        shorter = [" ".join(words[:at] + words[at + 1 :]) for at in range(len(words))]
        ordinary = np.log(self.by_words.probabilities(Features.of([" ".join(words), *shorter]))[:, 0] + 1e-30)
        gains = ordinary[1:] - ordinary[0]
        strongest = [
            at for at in np.argsort(-gains)[:MOST_TELLING_WORDS] if gains[at] > max(gains.max() / 3, 0)
        ]
        return list(dict.fromkeys(words[at].strip('.,;:!?،؟"()') for at in sorted(strongest)))


def _passages(text: str) -> list[str]:
    if len(text) < 2 * PASSAGE_WORDS or len(words := split_words(text)) <= PASSAGE_WORDS:
        return [text]
    step = PASSAGE_WORDS // 2
    return [" ".join(words[start : start + PASSAGE_WORDS]) for start in range(0, len(words) - step, step)]
