"""The kinds of file that several commands share."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ingest.tables.reader import Source, read_table
from ingest.tables.values import quoted, split_list
from lexicons.errors import InputError

if TYPE_CHECKING:
    from lexicons.keywords import Keyword

STRENGTHS = {
    **{"": "strong", "strong": "strong", "hint": "hint", "weak": "hint"},
    **{"exclusion": "exclusion", "exclude": "exclusion"},
}


@dataclass(frozen=True)
class Messages:
    ids: list[str]
    texts: list[str]
    categories: list[list[str]]  # Each message's; read only from a labelled file.

    def __len__(self) -> int:
        return len(self.texts)


def read_messages(source: Source, *, labelled: bool = False) -> Messages:
    """With `labelled`, a `categories` column is required. Otherwise any label column is ignored."""
    table = read_table(source, ("text", "categories") if labelled else ("text",), ("id",))
    categories = [split_list(cell) for cell in table.column("categories")] if labelled else []
    return Messages(table.ids(), table.column("text"), categories)


def read_keywords(
    source: Source, chosen: Mapping[str, str] | None = None, *, allow_empty: bool = False
) -> dict[str, list["Keyword"]]:
    """Keywords by category, in the file's order. `Water` and `water` are one category."""
    from lexicons.keywords import Keyword

    table = read_table(source, ("category", "keyword"), ("language", "strength"), chosen=chosen)
    spellings: dict[str, str] = {}
    keywords: dict[str, dict[Keyword, None]] = {}
    for index, row in enumerate(table):
        if not row["category"]:
            raise table.error(index, "the category is empty")
        strength = STRENGTHS.get(row["strength"].casefold())
        if strength is None:
            raise table.error(index, f"strength {quoted(row['strength'])} is not strong, hint or exclusion")
        category = unicodedata.normalize("NFC", row["category"])
        found = keywords.setdefault(spellings.setdefault(category.casefold(), category), {})
        try:
            for text in split_list(row["keyword"]):
                found[Keyword(text, strength, row["language"].lower())] = None
        except InputError as error:
            raise table.error(index, str(error).rstrip(".")) from None
    if not keywords and not allow_empty:
        raise InputError(f"{table.name}: it has a header but no keywords.")
    return {category: list(found) for category, found in keywords.items()}
