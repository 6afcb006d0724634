"""The kinds of file that several commands share."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ingest.tables.reader import Source, Table, read_table
from ingest.tables.values import quoted, split_list, tidy_name
from lexicons.errors import InputError
from lexicons.translation import gettext as _

if TYPE_CHECKING:
    from lexicons.keywords import Keyword

LONGEST_LANGUAGE = 8
MOST_LIST_ROWS = 100_000  # in a file of keywords or categories
KEYWORD_SEPARATORS = re.compile(r"[\n\r\t,;،؛，、；፣፤]")
SCHEME_COLUMNS = ("parent", "definition", "kind", "restricted", "keywords")
STRENGTHS = {
    **{"": "strong", "strong": "strong", "hint": "hint", "weak": "hint"},
    **{"exclusion": "exclusion", "exclude": "exclusion"},
    **{"fort": "strong", "indice": "hint", "قوية": "strong", "قرينة": "hint", "استثناء": "exclusion"},
}
# What people write in a cell to say that it holds no label.
NO_LABEL = {
    "n/a",
    "#n/a",
    "na",
    "n.a",
    "none",
    "null",
    "nil",
    "nan",
    "not applicable",
    "-",
    "--",
    "–",
    "—",
    "?",
}
NO_LABEL |= {"s/o", "s.o", "aucun", "aucune", "néant", "ninguna", "nenhuma", "hakuna", "لا يوجد", "لا شيء"}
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


def split_keywords(text: str) -> list[str]:
    """A pasted list, or a cell of a file."""
    return split_list(KEYWORD_SEPARATORS.sub(";", text))


@dataclass(frozen=True)
class KeywordFile:
    table: Table
    lists: dict[str, list["Keyword"]]  # By category, in the file's order. `Water` and `water` are one.
    without_strength: set[tuple[str, "Keyword"]]  # They are strong, unless they are listed already.


def read_keywords(
    source: Source, chosen: Mapping[str, str] | None = None, *, allow_empty: bool = False
) -> dict[str, list["Keyword"]]:
    return read_keyword_file(source, chosen, allow_empty=allow_empty).lists


def read_keyword_file(
    source: Source, chosen: Mapping[str, str] | None = None, *, allow_empty: bool = False
) -> KeywordFile:
    from lexicons.keywords import Keyword

    table = read_table(
        source, ("category", "keyword"), ("language", "strength"), chosen=chosen, max_rows=MOST_LIST_ROWS
    )
    spellings: dict[str, str] = {}
    keywords: dict[str, dict[Keyword, bool]] = {}  # with whether some row gives the strength
    for index, row in enumerate(table):
        if not (category := tidy_name(row["category"])):
            raise table.error(index, _("the category is empty"))
        strength = STRENGTHS.get(tidy_name(row["strength"]).casefold())
        if strength is None:
            raise table.error(
                index, _("strength %s is not strong, hint or exclusion") % quoted(row["strength"])
            )
        if len(language := tidy_name(row["language"]).lower()) > LONGEST_LANGUAGE:
            raise table.error(index, _("language %s is not a code such as en") % quoted(language))
        found = keywords.setdefault(spellings.setdefault(category.casefold(), category), {})
        try:
            for keyword in (Keyword(text, strength, language) for text in split_keywords(row["keyword"])):
                found[keyword] = found.get(keyword) or bool(row["strength"])
        except InputError as error:
            raise table.error(index, str(error).rstrip(".")) from None
    if not any(keywords.values()) and not allow_empty:
        raise InputError(_("%s: it has a header but no keywords.") % table.name)
    unsaid = {(name, each) for name, found in keywords.items() for each in found if not found[each]}
    return KeywordFile(table, {name: list(found) for name, found in keywords.items()}, unsaid)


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


def read_scheme(source: Source, chosen: Mapping[str, str] | None = None) -> tuple[Table, list[Code]]:
    """A category may have several rows, if they do not contradict each other."""
    from lexicons.keywords import Keyword

    table = read_table(source, ("category",), SCHEME_COLUMNS, chosen=chosen, max_rows=MOST_LIST_ROWS)
    codes: dict[str, Code] = {}
    for index, (row, restricted) in enumerate(zip(table, table.answers("restricted"), strict=True)):
        if not (name := tidy_name(row["category"])):
            raise table.error(index, _("the category is empty"))
        if (kind := CATEGORY_KINDS.get(tidy_name(row["kind"]).casefold())) is None:
            raise table.error(index, _("kind %s is not cases or count") % quoted(row["kind"]))
        code = codes.setdefault(name.casefold(), Code(name, where=f"{table.name}, {table.where(index)}"))
        definition = "\n".join(row["definition"].splitlines())
        for column, cell in {
            "parent": tidy_name(row["parent"]),
            "definition": definition,
            "kind": kind,
        }.items():
            earlier = getattr(code, column)
            if cell and earlier and cell.casefold() != earlier.casefold():
                reason = _(
                    "%(name)s has another %(column)s in an earlier row; give each category its own name"
                )
                raise table.error(index, reason % {"name": quoted(name), "column": column})
            setattr(code, column, earlier or cell)
        code.restricted |= restricted == "1"
        try:
            code.keywords += map(Keyword, split_keywords(row["keywords"]))
        except InputError as error:
            raise table.error(index, str(error).rstrip(".")) from None
    if not codes:
        raise InputError(_("%s: it has a header but no categories.") % table.name)
    return table, list(codes.values())


def category_lists(cells: list[str]) -> list[list[str]]:
    """Each cell's names. A comma separates them too, if the file also uses each part as a name on its own."""
    lists = {cell: _labels_in(cell) for cell in set(cells)}
    known = {name.casefold() for names in lists.values() for name in names}

    def parts(name: str) -> list[str]:
        pieces = split_list(name.replace(",", ";"))
        return pieces if all(piece.casefold() in known for piece in pieces) else [name]

    lists = {cell: [part for name in names for part in parts(name)] for cell, names in lists.items()}
    return [lists[cell] for cell in cells]


def _labels_in(cell: str) -> list[str]:
    """A comma at the end shows that the cell is a list with commas."""
    names = cell.replace(",", ";") if cell.endswith(",") else cell
    tidied = split_list(";".join(map(tidy_name, re.split("[;؛]", names))))
    return [name for name in tidied if name.casefold() not in NO_LABEL]
