"""The kinds of file that several commands share."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ingest.tables.headers import fold
from ingest.tables.reader import Source, read_table
from ingest.tables.values import quoted, split_list, tidy_name
from lexicons.errors import InputError

if TYPE_CHECKING:
    from lexicons.keywords import Keyword

LONGEST_LANGUAGE = 8
KEYWORD_SEPARATORS = re.compile(r"[\n\r\t,;،؛]")
STRENGTHS = {
    **{"": "strong", "strong": "strong", "hint": "hint", "weak": "hint"},
    **{"exclusion": "exclusion", "exclude": "exclusion"},
}
# The optional columns of a coding scheme, with their other headings, folded.
SCHEME_COLUMNS = {
    "parent": ["parentcategory", "parentname", "categorieparente"],
    "definition": ["description", "definicion"],
    "kind": [],
    "restricted": ["isrestricted", "sensitive", "confidential", "confidentiel"],
    "keywords": ["keyword", "motscles", "palabrasclave"],
}
CATEGORY_KINDS = {
    **{"": "", "cases": "cases", "case": "cases", "opens cases": "cases"},
    **{"count": "count", "counts": "count", "counted": "count", "only counted": "count"},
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


@dataclass
class Code:
    """One category of a coding scheme. What is empty was not given."""

    name: str
    parent: str = ""
    definition: str = ""
    kind: str = ""
    restricted: bool = False
    keywords: list["Keyword"] = field(default_factory=list)
    where: str = ""  # The file and its row.

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A refusal inside says which row caused it."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.where}: {error}" if self.where else str(error)) from None


def read_scheme(source: Source, chosen: Mapping[str, str] | None = None) -> list[Code]:
    """A category may have several rows, if they do not contradict each other."""
    from lexicons.keywords import Keyword

    table = read_table(source, ("category",), list(SCHEME_COLUMNS), chosen=chosen)
    by_heading = {fold(heading): cells for heading, cells in table.cells.items()}
    for column in SCHEME_COLUMNS.keys() - table.cells.keys() - set(chosen or ()):
        if heading := next((each for each in SCHEME_COLUMNS[column] if each in by_heading), None):
            table.cells[column] = by_heading[heading]
    codes: dict[str, Code] = {}
    for index, (row, restricted) in enumerate(zip(table, table.answers("restricted"), strict=True)):
        if not (name := tidy_name(row["category"])):
            raise table.error(index, "the category is empty")
        if (kind := CATEGORY_KINDS.get(tidy_name(row["kind"]).casefold())) is None:
            raise table.error(index, f"kind {quoted(row['kind'])} is not cases or count")
        code = codes.setdefault(name.casefold(), Code(name, where=f"{table.name}, {table.where(index)}"))
        definition = "\n".join(row["definition"].replace("\0", "").splitlines())
        for column, cell in {
            "parent": tidy_name(row["parent"]),
            "definition": definition,
            "kind": kind,
        }.items():
            earlier = getattr(code, column)
            if cell and earlier and cell.casefold() != earlier.casefold():
                reason = (
                    f"{quoted(name)} has another {column} in an earlier row; give each category its own name"
                )
                raise table.error(index, reason)
            setattr(code, column, earlier or cell)
        code.restricted |= restricted == "1"
        try:
            code.keywords += map(Keyword, split_list(KEYWORD_SEPARATORS.sub(";", row["keywords"])))
        except InputError as error:
            raise table.error(index, str(error).rstrip(".")) from None
    if not codes:
        raise InputError(f"{table.name}: it has a header but no categories.")
    return list(codes.values())


def category_lists(cells: list[str]) -> list[list[str]]:
    """Each cell's names. A comma separates them too, if the file also uses each part as a name on its own."""
    lists = {cell: split_list(";".join(map(tidy_name, cell.split(";")))) for cell in set(cells)}
    known = {name.casefold() for names in lists.values() for name in names}

    def parts(name: str) -> list[str]:
        pieces = split_list(name.replace(",", ";"))
        return pieces if all(piece.casefold() in known for piece in pieces) else [name]

    lists = {cell: [part for name in names for part in parts(name)] for cell, names in lists.items()}
    return [lists[cell] for cell in cells]
