"""Keyword lists to start from. They are model-written, and need review by people who know the place."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lexicons.keywords import Keyword
from lexicons.languages import language_codes
from lexicons.screening import KINDS

STARTER_LANGUAGES = ("en", "fr", "es", "ar", "sw")
_KINDS_BY_NAME = {name: kind for kind, name in KINDS.items()}
_FOLDER = Path(__file__).parent / "data" / "starters"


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
