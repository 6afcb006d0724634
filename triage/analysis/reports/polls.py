"""Asks the polls for their figures. They are in a layer above this one, so they answer a signal."""

from dataclasses import dataclass
from typing import Any, cast

from django.dispatch import Signal

from triage.analysis.insights.census import Census
from triage.analysis.reports.periods import Period
from triage.detection.places.atlas import Site
from triage.fields.tables import Split

# With a `query`. A receiver returns a list in the shape of `ReportPollSerializer`.
finding_polls = Signal()


@dataclass(frozen=True)
class PollQuery:
    """The polls that took replies in the period, with their answers up to its end."""

    census: Census
    period: Period
    splits: list[Split]
    place: Site | None = None
    most_polls: int | None = None
    most_districts: int | None = None

    def figures(self) -> list[dict[str, Any]]:
        return [poll for _, found in finding_polls.send(PollQuery, query=self) for poll in cast(list, found)]
