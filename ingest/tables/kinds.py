"""The kinds of file that several commands share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ingest.tables.reader import Source, read_table
from ingest.tables.values import quoted, split_list, tidy_name
from lexicons.errors import InputError

if TYPE_CHECKING:
    from lexicons.keywords import Keyword

LONGEST_LANGUAGE = 8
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
    categories = category_lists(table.column("categories")) if labelled else []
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
        category, language = tidy_name(row["category"]), tidy_name(row["language"]).lower()
        if len(language) > LONGEST_LANGUAGE:
            raise table.error(index, f"language {quoted(language)} is not a code such as en")
        found = keywords.setdefault(spellings.setdefault(category.casefold(), category), {})
        # A cell may list several. An exclusion is a phrase, so its commas are its own.
        listed = row["keyword"] if strength == "exclusion" else row["keyword"].replace(",", ";")
        try:
            for text in split_list(listed):
                found[Keyword(text, strength, language)] = None
        except InputError as error:
            raise table.error(index, str(error).rstrip(".")) from None
    if not any(keywords.values()) and not allow_empty:
        raise InputError(f"{table.name}: it has a header but no keywords.")
    return {category: list(found) for category, found in keywords.items()}


def category_lists(cells: list[str]) -> list[list[str]]:
    """Each cell's names. A comma separates them too, if the file also uses each part as a name on its own."""
    lists = {cell: split_list(";".join(map(tidy_name, cell.split(";")))) for cell in set(cells)}
    known = {name.casefold() for names in lists.values() for name in names}

    def parts(name: str) -> list[str]:
        pieces = split_list(name.replace(",", ";"))
        return pieces if all(piece.casefold() in known for piece in pieces) else [name]

    lists = {cell: [part for name in names for part in parts(name)] for cell, names in lists.items()}
    return [lists[cell] for cell in cells]
