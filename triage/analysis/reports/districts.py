"""Districts as the groups of a table, so that its small counts are hidden as those of a field are."""

import numpy as np

from triage.analysis.insights.census import Census
from triage.categories.matrix.arrays import Rows
from triage.detection.places.atlas import Site
from triage.fields.disclosure import SMALLEST_SHOWN
from triage.fields.models import Field, Group, unknown_group
from triage.fields.tables import Split
from triage.fields.values import people_of

MOST_DISTRICTS = 11


class DistrictSplit(Split):
    """Only the largest districts with enough people among `rows` are named. The rest count as unknown."""

    def __init__(self, census: Census, rows: Rows, most: int | None = MOST_DISTRICTS) -> None:
        self.field, self.people = Field(slug="district"), people_of(census.matrix)
        districts = census.atlas.districts()
        self._group_by(census, districts)
        sizes = self.people_in(rows)[:-1]
        largest = np.argsort(-sizes, kind="stable")[:most]
        named = [districts[at] for at in largest if sizes[at] >= SMALLEST_SHOWN]
        # By name, since an order by size would set bounds to a hidden count.
        self._group_by(census, sorted(named, key=lambda site: site.name))
        self.is_used = bool(named)
        if not self.messages_in(rows)[-1]:
            self.groups.pop()  # An empty group would only force other counts to be hidden.

    def _group_by(self, census: Census, sites: list[Site]) -> None:
        self.groups = [*(Group(site.name, site.name) for site in sites), unknown_group()]
        self.codes = census.parts_of(np.arange(len(census.matrix)), sites)  # type: ignore[assignment]
