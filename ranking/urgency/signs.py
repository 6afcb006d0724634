"""The features of urgency, called signs: groups of cue words, and surface forms such as capitals."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexicons.corpus import Corpus
from lexicons.urgency_cues import ALWAYS_URGENT, GROUPS, cue_finder

SURFACE = {
    "people": 0.1,
    "figures": 0.4,
    "phone": 0.3,
    "clock_time": 0.4,
    "named_place": 0.3,
    "list": 0.3,
    "capitals": 0.4,
    "exclamations": 0.1,
    "question": -0.4,
    "few_words": -0.5,
}
SIGNS = GROUPS | SURFACE
NAMES = list(SIGNS)
PRIOR_WEIGHTS = np.array(list(SIGNS.values()))
PRIOR_BIAS = -2.15  # One cue of a life at stake, or several lesser ones, brings a message to even odds.
_ALWAYS_URGENT_COLUMNS = [NAMES.index(name) for name in ALWAYS_URGENT]
_SEXUAL_VIOLENCE_COLUMN = NAMES.index("sexual_violence")
_DISTRESS_COLUMNS = np.flatnonzero(PRIOR_WEIGHTS > 1.5)
_CALMING_COLUMNS = np.flatnonzero(PRIOR_WEIGHTS < 0)
_STRENGTH_BY_COUNT = np.array([0, 1, 1.4, 1.6])  # A second cue of one kind says less than the first.

_LINK_OR_NAME = re.compile(r"https?://\S+|@\w+")
_DIGIT = re.compile(r"\d")
_PEOPLE_WORDS = (
    "people|ppl|person|famil|child|kid|bab|wom[ae]n|men\\b|student|patient|resident|dead|death|kill|injur|wound"
    "|missing|victim|of us|enfant|mort|bless|ni[nñ]|muert|herid"
    "|moun|timoun|fanmi|شخص|أشخاص|طفل|أطفال|عائل|قتيل|جريح"
)
# Swahili puts the number after the noun.
_PEOPLE = re.compile(rf"\d (?:\w+ )?(?:{_PEOPLE_WORDS})|(?:watu|watoto|familia|kills|least) \d")
_PHONE = re.compile(r"\d\d\d[ -]?\d\d[ -]?\d\d")
_CLOCK_TIME = re.compile(r"\d(?:[:h]\d\d| ?[apAP]\.?[mM]\b)")
_NAMED_PLACE = re.compile(r" (?:in|at|near|from|to|à|au|dans|en|nan|katika) #?[A-Z]")
_LIST = re.compile(r", ?\w+, ?\w")
_CAPITALS = re.compile(r"[A-Z]{4}[ :!,]")


class Evidence(NamedTuple):
    """The input of the urgency models: the words and the signs of some messages."""

    corpus: Corpus
    signs: np.ndarray  # The strength of each of SIGNS in each message: float32 [messages, signs].

    @classmethod
    def of(cls, texts: Sequence[str], corpus: Corpus | None = None) -> "Evidence":
        """`corpus` holds the same messages with their corrections. Without it they are read as written."""
        if corpus is None:
            corpus = Corpus.from_texts(texts)
        counts = cue_finder().counts(corpus)
        # These cues count only as written, since `raing` more often means rain than rape.
        if len(rows := np.flatnonzero(counts[:, _SEXUAL_VIOLENCE_COLUMN])):
            written = cue_finder().counts(corpus.take(rows).as_written())
            counts[rows, _SEXUAL_VIOLENCE_COLUMN] = written[:, _SEXUAL_VIOLENCE_COLUMN]
        cues = _STRENGTH_BY_COUNT.take(counts, mode="clip")
        surface = np.array([_surface(text) for text in texts]).reshape(len(texts), len(SURFACE))
        signs = np.hstack([cues, surface], dtype=np.float32)
        # People in danger still write "thank you", so calming signs do not count beside a grave cue.
        signs[np.ix_(signs[:, _DISTRESS_COLUMNS].any(axis=1), _CALMING_COLUMNS)] = 0
        return cls(corpus, signs)

    def take(self, rows: np.ndarray) -> "Evidence":
        return Evidence(self.corpus.take(rows), self.signs[rows])

    def always_urgent(self) -> np.ndarray:
        """Which messages reach a person whatever their score."""
        return self.signs[:, _ALWAYS_URGENT_COLUMNS].sum(axis=1) > 0

    def reasons(self, row: int) -> list[str]:
        """The names of the signs that speak for one message's urgency, strongest first."""
        shares = self.signs[row] * PRIOR_WEIGHTS
        return [NAMES[sign] for sign in np.argsort(-shares, kind="stable") if shares[sign] > 0]


def _surface(text: str) -> tuple[bool, ...]:
    if "@" in text or "://" in text:
        text = _LINK_OR_NAME.sub("", text)
    text = " ".join(text.split())
    has_figures = _DIGIT.search(text) is not None
    return (
        has_figures and _PEOPLE.search(text.lower()) is not None,
        has_figures,
        has_figures and _PHONE.search(text) is not None,
        has_figures and _CLOCK_TIME.search(text) is not None,
        _NAMED_PLACE.search(text) is not None,
        text.count(",") > 1 and _LIST.search(text) is not None,
        _CAPITALS.search(text) is not None,
        "!!" in text,
        "?" in text or "؟" in text,
        text.count(" ") < 3,
    )
