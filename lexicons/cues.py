"""Speech acts, argument cues and synonyms in group chats. The lists are model-written."""

import csv
from collections.abc import Sequence
from pathlib import Path

from lexicons.stems import Stemmer
from lexicons.words import split_words

FOLDER = Path(__file__).parent / "data" / "discussions"
SPEECH_ACTS = ("greeting", "thanks", "request", "agreement", "addressing")
ARGUMENT_CUES = ("claim", "ground", "qualifier", "rebuttal", "concession")


class ChatLexicon:
    def __init__(self, languages: Sequence[str]) -> None:
        self.stemmer = Stemmer(languages)
        self.fillers: set[str] = set()
        self._cues: dict[str, list[tuple[list[str], str]]] = {}
        for row in self._rows("cues.csv"):
            for words in map(split_words, row["phrases"].split(";")):
                if row["kind"] == "filler":
                    self.fillers.update(words)
                else:
                    self._cues.setdefault(words[0], []).append((words, row["kind"]))
        groups = [self.stemmer.stems(split_words(row["words"])) for row in self._rows("synonyms.csv")]
        self.synonyms = {stem: group[0] for group in groups for stem in group}

    def read_cues(self, words: list[str]) -> tuple[set[str], list[str]]:
        """The kinds of cue in a line, and its words that are neither cue nor filler."""
        kinds: set[str] = set()
        used: set[int] = set()
        for start, word in enumerate(words):
            for phrase, kind in self._cues.get(word, ()):
                if words[start : start + len(phrase)] == phrase:
                    kinds.add(kind)
                    used.update(range(start, start + len(phrase)))
        return kinds, [word for at, word in enumerate(words) if at not in used and word not in self.fillers]

    def _rows(self, name: str) -> list[dict[str, str]]:
        with (FOLDER / name).open(encoding="utf-8", newline="") as file:
            return [row for row in csv.DictReader(file) if row["language"] in self.stemmer.languages]
