"""Reads a column of a table as the labels of an experiment."""

import contextlib
from collections.abc import Sequence

from ingest.tables.values import quoted, split_list, yes_or_no
from lexicons.errors import InputError
from lexicons.translation import gettext as _

ANSWERS = {"1": "yes", "0": "no", "": ""}


def read_labels(cells: Sequence[str], heading: str, wanted: str = "") -> list[str]:
    """A label for each cell, or "" where it has none. `Water` and `water` are one label.

    With `wanted`, each is yes or no, by whether the cell lists that among names with `;` between them.
    """
    if wanted:
        names = {name.casefold() for name in split_list(wanted)}
        labels = ["no" if names.isdisjoint(split_list(cell.casefold())) else "yes" for cell in cells]
        if "yes" not in labels:
            raise InputError(
                _("No row has %(label)s in the column %(heading)s.")
                % {"label": quoted(wanted), "heading": quoted(heading)}
            )
        return labels
    with contextlib.suppress(InputError):
        answers = {cell: ANSWERS[yes_or_no(cell, heading)] for cell in set(cells)}
        # Where people marked only the yeses, an empty cell is a no.
        empty = "" if "no" in answers.values() else "no"
        return [answers[cell] or empty for cell in cells]
    spellings: dict[str, str] = {}
    labels = []
    for names_listed in map(split_list, cells):
        if len(names_listed) > 1:
            raise InputError(
                _("Some rows have several labels in %s. Name one label to look for.") % quoted(heading)
            )
        name = "".join(names_listed)
        labels.append(spellings.setdefault(name.casefold(), name))
    return labels
