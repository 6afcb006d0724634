from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.pages import page
from triage.detection.places.api import site_or_404
from triage.detection.places.atlas import current_atlas
from triage.detection.places.models import Sweep
from triage.gazetteer.models import Place, PlaceName

PLACES_A_PAGE = 50
SUGGESTIONS = 12
LONGEST_QUERY = 300


@page(Can.READ)
def places(request: PageRequest) -> HttpResponse:
    atlas, query = current_atlas(), request.GET.get("q", "")[:LONGEST_QUERY]
    shown = Paginator(atlas.search(query), PLACES_A_PAGE).get_page(request.GET.get("page"))
    spellings = PlaceName.objects.filter(place__in=[site.id for site in shown]).order_by("pk")
    context = {
        "query": query,
        "shown": shown,
        "rows": [
            (site, atlas.sites.get(site.parent_id or 0), [s for s in spellings if s.place_id == site.id])
            for site in shown
        ],
        "total": len(atlas.sites),
        "boundaries": Place.objects.filter(boundary__isnull=False).count(),
        "is_sweeping": Sweep.objects.exists(),
    }
    return render(request, "places/places.html", context)


@page(Can.READ)
def place(request: PageRequest, pk: int) -> HttpResponse:
    atlas, site = current_atlas(), site_or_404(pk)
    context = {
        "site": site,
        "parent": atlas.sites.get(site.parent_id or 0),
        "children": atlas.children.get(pk, []),
        "spellings": PlaceName.objects.filter(place=pk).order_by("pk"),
        "uses": PlaceName.Use.choices,
    }
    return render(request, "places/place.html", context)


@page(Can.READ)
def suggestions(request: PageRequest) -> HttpResponse:
    atlas = current_atlas()
    sites = atlas.search(request.GET.get("place", "")[:LONGEST_QUERY])[:SUGGESTIONS]
    return render(request, "places/suggestions.html", {"labels": map(atlas.label, sites)})
