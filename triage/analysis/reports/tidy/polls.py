"""The tables of polls and of their results. An empty count is a hidden one."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from ingest.regional import local_zone
from ingest.tables.writer import Cells
from triage.analysis.insights.figures import FIRST_DAY, LAST_DAY
from triage.analysis.reports.periods import Period
from triage.analysis.reports.polls import PollQuery
from triage.analysis.reports.tidy.cells import moment
from triage.analysis.reports.tidy.readers import Reader
from triage.fields.tables import Split

POLL_COLUMNS = (
    "poll_id",
    "question",
    "opens_at",
    "closes_at",
    "asked",
    "answered",
    "response_rate",
    "unsettled",
)
RESULT_COLUMNS = ("poll_id", "by", "group", "choice", "people", "answered", "response_rate")


def _figures(reader: Reader) -> list[dict[str, Any]]:
    census, filters = reader.census, reader.asked.filters
    period = Period(max(filters.since or FIRST_DAY, FIRST_DAY), min(filters.until or LAST_DAY, LAST_DAY))
    splits = [Split(field, census.matrix, census.readable) for field in reader.asked.fields]
    return PollQuery(census, period, splits, census.atlas.sites.get(filters.place or 0)).figures()[::-1]


def polls(reader: Reader) -> Iterator[Cells]:
    for poll in _figures(reader):
        window = (
            moment(datetime.fromisoformat(poll[name]), local_zone()) for name in ("opens_at", "closes_at")
        )
        counts = (poll[name] for name in ("asked", "people", "response_rate", "unsettled"))
        yield poll["id"], poll["question"], *window, *counts


def results(reader: Reader) -> Iterator[Cells]:
    """An empty choice stands for those who made none, and so for everyone in an open poll."""
    for poll in _figures(reader):
        choices = poll["choices"] or [{"name": "", "people": poll["people"]}]
        for choice in choices:
            yield (
                poll["id"],
                "all",
                "",
                choice["name"],
                choice["people"],
                poll["people"],
                poll["response_rate"],
            )
        for table in poll["breakdowns"]:
            by = table["by"] if table["is_by_place"] else f"field_{table['by']}"
            for at, group in enumerate(table["groups"]):
                whole = table["people"][at], table["response_rates"][at]
                for choice, row in zip(choices, table["rows"] or [table["people"]], strict=True):
                    yield poll["id"], by, group, choice["name"], row[at], *whole
