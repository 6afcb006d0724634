"""Keyword lists to start from. They are model-written, and need review by people who know the place."""

import csv
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lexicons.keywords import Keyword
from lexicons.languages import language_codes
from lexicons.screening import KINDS

_FOLDER = Path(__file__).parent / "data" / "starters"
STARTER_LANGUAGES = ("en", *sorted({file.stem for file in _FOLDER.glob("*.csv")} - {"en"}))
FEEDBACK_PARENT = "Feedback type"
_KINDS_BY_NAME = {name: kind for kind, name in KINDS.items()}


@dataclass(frozen=True)
class StarterList:
    name: str
    kind: str  # The kind of report that the screen looks for. It is empty for an open list.
    keywords: dict[str, list[Keyword]] = field(default_factory=dict)  # By language.

    @property
    def restricted(self) -> bool:
        return bool(self.kind)

    def keywords_in(self, languages: Iterable[str]) -> list[Keyword]:
        """The keywords of these languages. One that several languages share comes once."""
        distinct: dict[tuple[str, ...], Keyword] = {}
        for language in language_codes(languages):
            for keyword in self.keywords.get(language, []):
                distinct.setdefault(tuple(keyword.words), keyword)
        return list(distinct.values())


def starter_lists(languages: Iterable[str] = STARTER_LANGUAGES) -> list[StarterList]:
    lists: dict[str, StarterList] = {}
    for language in filter(STARTER_LANGUAGES.__contains__, language_codes(languages)):
        with (_FOLDER / f"{language}.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                name = row["category"]
                starter = lists.setdefault(name, StarterList(name, _KINDS_BY_NAME.get(name, "")))
                keyword = Keyword(row["keyword"], row["strength"], language)
                starter.keywords.setdefault(language, []).append(keyword)
    return list(lists.values())


@dataclass(frozen=True)
class FeedbackType:
    name: str
    kind: str  # "cases" or "count"
    definitions: dict[str, str]  # By language.
    words: StarterList


def feedback_types() -> list[FeedbackType]:
    """The starter scheme: `FEEDBACK_PARENT`, and then the types under it."""
    lists = {starter.name: starter for starter in starter_lists()}
    found = []
    for name, entry in tomllib.loads((_FOLDER / "feedback_types.toml").read_text(encoding="utf-8")).items():
        words = lists.get(name, StarterList(name, ""))
        for strength in ("strong", "hint"):
            for language, texts in entry.get(strength, {}).items():
                words.keywords.setdefault(language, []).extend(
                    Keyword(text, strength, language) for text in texts
                )
        found.append(FeedbackType(name, entry["kind"], entry["definition"], words))
    return found
