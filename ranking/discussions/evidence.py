"""Parses the words, names and times of a chat once, for both the reply links and the graph."""

from collections.abc import Sequence

import numpy as np

from lexicons.cues import ARGUMENT_CUES, SPEECH_ACTS, ChatLexicon
from lexicons.words import split_words
from ranking.discussions.bands import earlier, shared_terms
from ranking.discussions.names import Roster
from ranking.discussions.utterances import Utterance

NOBODY = -1
MAX_NAMED = 3
MAX_READ_CHARACTERS = 2000
SECONDS_A_LINE = 10  # Assumed where a time is missing or the clock runs backwards.
LONG_AGO = 1000


class ParsedChat:
    """Every array has one entry for each line, except the band `shared`."""

    def __init__(self, utterances: Sequence[Utterance], lexicon: ChatLexicon) -> None:
        roster = Roster((line.speaker for line in utterances), lexicon.fillers)
        count = len(utterances)
        self.texts = [line.text[:MAX_READ_CHARACTERS].strip() for line in utterances]
        self.speaker = np.array([roster.numbers[line.speaker] for line in utterances], np.int32)
        self.named = np.full((MAX_NAMED, count), NOBODY, np.int32)
        self.partner = np.full(count, NOBODY, np.int32)  # Whom the speaker last named, or was named by.
        self.silence = np.full(count, LONG_AGO, np.int32)  # Lines since the speaker last spoke.
        self.cues = {kind: np.zeros(count, bool) for kind in (*SPEECH_ACTS, *ARGUMENT_CUES)}
        self.length = np.zeros(count, np.float32)
        self.words: list[list[str]] = []  # Each line's words, without names, cues and fillers.
        for at, words in enumerate(self._read_names(roster)):
            kinds, content = lexicon.read_cues(words)
            self.words.append(content)
            self.length[at] = len(words)
            for kind in kinds:
                self.cues[kind][at] = True

        stem_of = {word: lexicon.stemmer.stem(word) for word in set().union(*self.words)}
        self.stems = [[stem_of[word] for word in words] for words in self.words]
        self.shared = shared_terms(
            [[lexicon.synonyms.get(stem, stem) for stem in stems] for stems in self.stems]
        )
        self.question = np.array([any(mark in text for mark in "?؟？") for text in self.texts])
        self.has_content = np.array([bool(words) for words in self.words])
        self.only_greets = self.cues["greeting"] & ~self.has_content
        self.clock = _paced_clock(utterances)

    def _read_names(self, roster: Roster) -> list[list[str]]:
        """Notes who names whom, and returns each line's other words."""
        last_line: dict[int, int] = {}
        partners: dict[int, int] = {}
        lines = []
        for at, (text, speaker) in enumerate(zip(self.texts, self.speaker.tolist(), strict=True)):
            named, pieces, done = [], [], 0
            for mention in roster.mentions(text):
                others = [other for other in mention.speakers if other != speaker]
                if mention.sure and others:
                    other = max(others, key=lambda other: last_line.get(other, -LONG_AGO))
                    if mention.start <= 1 or other in last_line:
                        named.append(other)
                    pieces.append(text[done : mention.start])
                    done = mention.end
            named = list(dict.fromkeys(named))[:MAX_NAMED]
            self.named[: len(named), at] = named
            self.partner[at] = partners.get(speaker, NOBODY)
            self.silence[at] = min(at - last_line.get(speaker, -LONG_AGO), LONG_AGO)
            last_line[speaker] = at
            if named:
                partners[speaker], partners[named[0]] = named[0], speaker
            lines.append(split_words(" ".join([*pieces, text[done:]])))
        return lines

    def same_speaker(self) -> np.ndarray:
        return earlier(self.speaker, -2) == self.speaker

    def names_earlier_speaker(self) -> np.ndarray:
        return np.any([earlier(self.speaker, -2) == named for named in self.named], axis=0)

    def waited(self) -> np.ndarray:
        return (self.clock - earlier(self.clock)).astype(np.float32)


def _paced_clock(utterances: Sequence[Utterance]) -> np.ndarray:
    """Each line's time. The unit is a minute, or twice the median pause if that is longer."""
    gaps = np.diff(np.array([line.seconds for line in utterances], float))
    gaps = np.where(gaps >= 0, gaps, SECONDS_A_LINE)
    unit = max(60.0, 2 * float(np.median(gaps))) if len(gaps) else 60.0
    return np.concatenate([[0], np.cumsum(gaps)]) / unit
