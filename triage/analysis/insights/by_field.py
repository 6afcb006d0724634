"""Categories by a field, such as sex or age band, with the counts hidden that could give a person away."""

from collections import defaultdict
from dataclasses import dataclass

from triage.analysis.insights.counts import Count, Counter, split_rows
from triage.categories.matrix.arrays import Rows
from triage.categories.models import Category
from triage.categories.scheme import in_tree_order
from triage.fields.tables import Split

Line = list[int | None]


@dataclass(frozen=True)
class FieldCounts:
    """Each list has one item for each of the split's groups."""

    split: Split
    total: Line
    rows: dict[Category, list[Count]]


def counts_by_field(counter: Counter, splits: list[Split], rows: Rows) -> list[FieldCounts]:
    """Always for every category, so that asking for one alone uncovers nothing."""
    categories = in_tree_order(counter.census.categories)
    members = {
        kind: {category: rows[kind(category)[rows]] for category in categories}
        for kind in (counter.confirmed, counter.keyword_matches)
    }
    tables = [FieldCounts(split, split.table(rows).total, {}) for split in splits]
    lines = [[_lines(table, rows, each) for each in members.values()] for table in tables]
    parts = [split_rows(rows, split.codes[rows], len(split.groups)) for split in splits]
    for category in categories:
        for table, (confirmed, matches), groups in zip(tables, lines, parts, strict=True):
            cells = zip(confirmed[category], matches[category], groups, strict=True)
            # An interval may start at the confirmed count, so it is shown only beside both counts.
            table.rows[category] = [
                Count(*known) if None in known else counter.count(category, group) for *known, group in cells
            ]
    return tables


def _lines(top: FieldCounts, rows: Rows, members: dict[Category, Rows]) -> dict[Category, Line]:
    """A parent is about the sum of its children, so each family is a table with its parent as the total."""
    by_id = {category.pk: category for category in members}
    families = defaultdict(list)
    for category in members:
        families[by_id.get(category.parent_id or 0)].append(category)
    lines: dict[Category, Line] = {}
    for parent, children in families.items():
        whole, total = (members[parent], lines[parent]) if parent else (rows, top.total)
        table = top.split.table(whole, [members[child] for child in children], total=total)
        lines |= zip(children, table.rows, strict=True)
    return lines
