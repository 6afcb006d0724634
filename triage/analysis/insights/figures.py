"""All that the Insights page, the situation report and the API say of one scope."""

from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers

from lexicons.errors import InputError
from triage.accounts.models import User
from triage.analysis.insights import trends, volumes, workload
from triage.analysis.insights.by_field import FieldCounts, counts_by_field
from triage.analysis.insights.census import DAY, Basis, Census, Scope, shown
from triage.analysis.insights.counts import Count, Counter
from triage.categories.access.visibility import worked_category
from triage.categories.learning.queues import urgent_rows
from triage.categories.matrix.arrays import Rows
from triage.core.api import IdField
from triage.fields.tables import used_splits

USUAL_DAYS = 30
LONGEST_DAYS = 3660
FIRST_DAY, LAST_DAY = date(1970, 1, 1), date(2999, 12, 31)


class InsightScopeSerializer(serializers.Serializer):
    category = serializers.CharField(required=False, max_length=80, help_text="A category's slug.")
    place = IdField(required=False)
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)
    basis = serializers.ChoiceField(Basis.choices, default=Basis.LIKELY.value)


class Figures:
    """Each figure is worked out when it is first asked for."""

    def __init__(self, census: Census, scope: Scope) -> None:
        self.census, self.scope, self.counter = census, scope, Counter(census)

    @cached_property
    def rows(self) -> Rows:
        return self.census.rows(self.scope)

    @cached_property
    def total(self) -> volumes.Volume:
        return volumes.volume(self.census, self.scope)

    @cached_property
    def urgent(self) -> int | None:
        """Those that still wait in the Urgent lane."""
        return shown(np.count_nonzero(urgent_rows(self.census.matrix)[self.rows]), self.scope.category)

    @cached_property
    def placed(self) -> int | None:
        return shown(np.count_nonzero(self.census.matrix.place[self.rows]), self.scope.category)

    @cached_property
    def unplaced(self) -> int | None:
        return shown(np.count_nonzero(self.census.matrix.place[self.rows] == 0), self.scope.category)

    @cached_property
    def periods(self) -> list[volumes.Period]:
        return volumes.periods(self.scope, self.total)

    @cached_property
    def categories(self) -> list[volumes.Volume]:
        return volumes.by_category(self.counter, self.scope)

    @cached_property
    def places(self) -> list[volumes.PlaceCount]:
        return volumes.by_place(self.counter, self.scope, self.rows)

    @cached_property
    def counts(self) -> Count | None:
        """Of the chosen category."""
        category = self.scope.category
        return self.counter.count(category, self.counter.rows(self.scope)) if category else None

    @cached_property
    def has_estimates(self) -> bool:
        return any(each.counts and each.counts.estimate is not None for each in self.categories)

    @cached_property
    def weeks(self) -> list[volumes.Week]:
        return volumes.by_week(self.counter, self.scope)

    @cached_property
    def fields(self) -> list[FieldCounts]:
        splits, chosen = used_splits(self.census.matrix, self.census.readable), self.scope.category
        tables = counts_by_field(self.counter, splits, self.counter.rows(self.scope)) if splits else []
        return [replace(each, rows={chosen: each.rows[chosen]}) for each in tables] if chosen else tables

    @cached_property
    def spikes(self) -> list[trends.Spike]:
        return trends.spikes_in(self.census, self.scope, trends.recent_spikes(self.census, self.scope.until))

    @cached_property
    def rising_words(self) -> list[trends.RisingWord]:
        return trends.rising_words(self.census, self.scope)

    @cached_property
    def backlog(self) -> list[workload.Backlog]:
        return workload.backlog(self.census, self.scope)

    @cached_property
    def response_times(self) -> list[workload.ResponseTime]:
        return workload.response_times(self.census, self.scope, self.rows)


def figures_for(user: User, asked: dict[str, Any], *, to_share: bool = False) -> Figures:
    """What is to be shared leaves restricted messages out, whoever asks for it."""
    census = Census.for_user(user, asked["basis"])
    category = worked_category(user, asked["category"]) if "category" in asked else None
    if to_share and not (category and category.restricted):
        census = census.without_restricted()
    place = census.atlas.sites.get(asked.get("place", 0))
    if "place" in asked and place is None:
        raise Http404
    since, until = _period(census, asked.get("since"), asked.get("until"))
    return Figures(census, Scope(since, until, place, category, census.basis))


def _period(census: Census, since: date | None, until: date | None) -> tuple[date, date]:
    if not all(FIRST_DAY <= day <= LAST_DAY for day in (since, until) if day):
        raise InputError(_("Choose dates between 1970 and 2999."))
    if until is None:
        until, last = timezone.localdate(), census.last_day()
        # An old archive opens where it ends, and not on an empty month.
        if last and (since or last) <= last <= until - USUAL_DAYS * DAY:
            until = last
    since = since or until - (USUAL_DAYS - 1) * DAY
    if not 0 <= (until - since).days < LONGEST_DAYS:
        raise InputError(_("A period starts before it ends, and lasts up to ten years."))
    return since, until
