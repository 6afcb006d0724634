"""The table of estimates. Intervals cannot be added up, so each group that Insights shows has its own row."""

from collections.abc import Iterator
from dataclasses import astuple

from ingest.tables.writer import Cells
from triage.analysis.insights.breakdowns import Part, places_of, weeks_of
from triage.analysis.insights.by_field import counts_by_field
from triage.analysis.insights.counts import Counter
from triage.analysis.insights.downloads import COUNTS
from triage.analysis.reports.tidy.readers import Reader
from triage.fields.tables import Split

COLUMNS = ("category", "by", "group", *COUNTS)


def estimates(reader: Reader) -> Iterator[Cells]:
    census, filters = reader.census, reader.asked.filters
    counter, rows = Counter(census), reader.counted_rows
    districts = census.atlas.districts(census.atlas.sites.get(filters.place or 0))
    kinds = {
        "all": [Part(None, None, rows)],
        "week": weeks_of(census, rows),
        "district": places_of(census, rows, districts),
    }
    splits = [Split(field, census.matrix, census.readable) for field in reader.asked.fields]
    tables = counts_by_field(counter, splits, rows) if splits else []
    for category in census.categories:
        for by, parts in kinds.items():
            yield from (
                (category.slug, by, part.group, *astuple(counter.count(category, part.rows)))
                for part in parts
            )
        for table in tables:
            for group, count in zip(table.split.groups, table.rows[category], strict=True):
                yield category.slug, f"field_{table.split.field.slug}", group.value, *astuple(count)
