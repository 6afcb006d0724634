"""The tables of categories, and of the messages in each."""

from collections.abc import Iterator
from math import isnan

import numpy as np
from numpy.typing import NDArray

from ingest.tables.writer import Cells
from triage.analysis.insights.census import Basis, Census
from triage.analysis.reports.tidy.readers import Reader
from triage.categories.learning.scores import Ranker, rankers_for
from triage.categories.models import State
from triage.categories.scheme import in_tree_order

SCHEME_COLUMNS = ("category", "name", "parent", "level", "kind", "restricted", "archived")
PAIR_COLUMNS = ("message_id", "category", "status", "probability", "has_keyword", "from_child", "to_read")
PAIR = np.dtype(
    [
        *[("message", np.int64), ("category", np.int32), ("confirmed", bool), ("probability", np.float32)],
        *[(flag, np.uint8) for flag in PAIR_COLUMNS[-3:]],
    ]
)


def scheme(reader: Reader) -> Iterator[Cells]:
    for each in in_tree_order(reader.categories):
        parent = each.parent.slug if each.parent else ""
        yield (
            each.slug,
            each.name,
            parent,
            each.depth + 1,
            each.kind,
            int(each.restricted),
            int(each.archived),
        )


def pairs(reader: Reader) -> Iterator[Cells]:
    """The same messages that Insights counts in each category. So a parent has those of its children."""
    found = np.concatenate(
        [np.empty(0, PAIR), *(_pairs_in(reader.census, each) for each in rankers_for(reader.categories))]
    )
    reader.check_size(len(found))
    return _stream(reader, found[np.argsort(found["message"], kind="stable")])


def _pairs_in(census: Census, ranker: Ranker) -> NDArray:
    matrix, category = census.matrix, ranker.category
    confirmed = census.members(category, Basis.ACCEPTED)
    rows = np.union1d(confirmed, census.members(category, Basis.LIKELY))
    rows = rows[census.allowed[rows]]
    wanted, matches = census.wanted[category][rows], ranker.matches(matrix)[rows]
    found = np.zeros(len(rows), PAIR)
    found["message"], found["category"] = matrix.message_id[rows], category.pk
    found["confirmed"], found["has_keyword"] = np.isin(rows, confirmed), matches
    is_suggested_here = wanted & ~matrix.rejected[rows].has(category.pk)
    found["from_child"] = ~np.where(
        found["confirmed"], matrix.accepted[rows].has(category.pk), is_suggested_here
    )
    found["to_read"] = (
        wanted & (matrix.state[rows] == State.OPEN.value) & ~matrix.answered[rows].has(category.pk)
    )
    found["probability"] = np.nan
    # A restricted category is suggested because it holds the message, and not by its model.
    if len(rows) and not category.restricted and ranker.model:
        found["probability"] = 1 / (1 + np.exp(-ranker.model.score(matrix.bag(rows), matches).clip(min=-50)))
    return found


def _stream(reader: Reader, found: NDArray) -> Iterator[Cells]:
    slugs, message_ids = {each.pk: each.slug for each in reader.categories}, found["message"].copy()
    for chunk in reader.chunks(reader.matrix.rows_of(np.unique(message_ids))):
        if chunk.ids:
            some = found[slice(*np.searchsorted(message_ids, [chunk.ids[0], chunk.ids[-1] + 1]))]
            for pk, category, is_confirmed, chance, *flags in some[
                np.isin(some["message"], chunk.ids)
            ].tolist():
                status = "confirmed" if is_confirmed else "suggested"
                yield pk, slugs[category], status, None if isnan(chance) else round(chance, 4), *flags
