from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from triage.accounts.requests import PageRequest
from triage.analysis.insights.census import DAY, SMALLEST_SHOWN, Basis
from triage.analysis.insights.figures import Figures, InsightScopeSerializer, figures_for
from triage.analysis.insights.maps import draw_map
from triage.analysis.insights.trends import recent_days
from triage.analysis.insights.volumes import bar_days
from triage.core.abilities import Can
from triage.core.api import validated
from triage.core.pages import page
from triage.detection.places.atlas import Site

PRESET_DAYS = (7, 30, 90, 365)
TOP_PLACES = 10
MOST_CHOICES = 1000


@page(Can.READ)
def insights(request: PageRequest) -> HttpResponse:
    figures = figures_for(request.user, validated(InsightScopeSerializer, request.GET))
    until = figures.scope.until
    context = {
        "presets": [(days, str(until - (days - 1) * DAY)) for days in PRESET_DAYS],
        "until": str(until),
        "bases": Basis.choices,
        "downloads": True,
        "place_choices": _place_choices(figures),
    }
    return render(request, "insights/insights.html", _context(figures) | context)


@page(Can.READ)
def report(request: PageRequest) -> HttpResponse:
    figures = figures_for(request.user, validated(InsightScopeSerializer, request.GET), to_share=True)
    context = {"now": timezone.now(), "zone": timezone.get_current_timezone_name()}
    return render(request, "insights/report.html", _context(figures) | context)


def _context(figures: Figures) -> dict[str, Any]:
    scope = figures.scope
    places = [part for part in figures.places if part.count]
    return {
        "figures": figures,
        "scope": scope,
        "basis": Basis(scope.basis),
        "map": draw_map(figures.census.atlas, scope.place, figures.places),
        "top_places": places[:TOP_PLACES],
        "places_have_estimates": any(part.counts and part.counts.estimate is not None for part in places),
        "other_places": places[TOP_PLACES:],
        "bar_days": bar_days(scope),
        "recent_days": recent_days(scope),
        "urgent_url": scope.inbox_url(lane="urgent"),
        "smallest": SMALLEST_SHOWN,
    }


def _place_choices(figures: Figures) -> list[tuple[Site | None, list[Site]]]:
    """Districts and what lies above them, by parent; and the chosen place, however small."""
    atlas, chosen = figures.census.atlas, figures.scope.place
    deepest = max((site.level for site in atlas.districts()), default=0)
    groups: dict[int | None, list[Site]] = {None: []}
    for site in [site for site in atlas.sites.values() if site.level <= deepest][:MOST_CHOICES]:
        groups.setdefault(site.parent_id, []).append(site)
    if chosen and chosen not in groups.setdefault(chosen.parent_id, []):
        groups[chosen.parent_id].append(chosen)
    named = [(atlas.sites.get(parent or 0), sites) for parent, sites in groups.items() if sites]
    return sorted(named, key=lambda group: group[0].name if group[0] else "")
