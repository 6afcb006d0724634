"""The inbox's list, and its smaller pages."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from ingest.models import Gateway
from triage.accounts.models import Team, User
from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import memberships, visible_message
from triage.categories.backlog import new_messages
from triage.categories.learning.orders import ByDate
from triage.categories.matrix.masks import received_from
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.core.menu import menu_for
from triage.core.pages import page
from triage.desk.inbox.actions import WIDE
from triage.desk.inbox.cards import cards_for, with_other_suggestions
from triage.desk.inbox.cases.owners import assignees
from triage.desk.inbox.counts import sidebar_items
from triage.desk.inbox.filters import MOST_IDS, Filters, Lane, Status
from triage.desk.inbox.groups import similar_groups
from triage.desk.inbox.history import RecentActions
from triage.desk.inbox.languages import language_choices
from triage.desk.inbox.matching import start_of
from triage.desk.inbox.panels import render_panels
from triage.desk.inbox.queries import parse_filters
from triage.desk.inbox.selection import Selection
from triage.fields.models import all_fields
from triage.fields.values import sees_individuals
from triage.gazetteer.models import Place

# The page comes with two screens of rows, and its script fetches more when the user moves.
FIRST_ROWS = 16
LATER_ROWS = 60
ACTIONS_SHOWN = 30
RECENT = timedelta(days=7)
# A search looks in every list, and keeps the filters that the user chose.
DROPPED_BY_SEARCH = ("q", "category", "lane", "state", "ids", "sender_of", "order")


@page(Can.SIGN_IN)
def home(request: PageRequest) -> HttpResponse:
    return redirect(menu_for(request.user)[0].items[0].url_name)


@page(Can.READ)
def inbox(request: PageRequest) -> HttpResponse:
    user, filters = request.user, parse_filters(request.GET)
    if not request.GET and not getattr(request, "refusal", None) and (start := _own_work(user)):
        return redirect(f"{request.path}?{urlencode(start)}")
    if filters.lane == Lane.SCREEN:
        return redirect("screening:lane")
    with Selection(user, filters) as selection:
        return _list_page(request, selection)


def _list_page(request: PageRequest, selection: Selection) -> HttpResponse:
    user, filters = request.user, selection.filters
    is_queue = selection.is_ranked or filters.lane == Lane.UNSORTED
    if is_queue and "since" not in request.GET and not filters.until:
        _narrow_to_recent(selection)
    query = request.GET.copy()
    if filters.field:
        query["field"] = filters.field  # The form sends one for each field.
    kept_in_search = [each for each in query.items() if each[1] and each[0] not in DROPPED_BY_SEARCH]
    query["since"] = str(selection.filters.since or "")
    categories = list(memberships(user))
    context = {
        "title": selection.category or (Lane(filters.lane).label if filters.lane else ""),
        "filters": selection.filters,
        "query": query,
        "sidebar": sidebar_items(selection),
        "saved_views": user.saved_views.all(),
        "categories": categories,
        "restricted": [category for category in categories if category.restricted],
        "newest_id": selection.matrix.newest_id(selection.visible),
        "wide": WIDE,
        "needs_one_reader": selection.is_queue or filters.lane in (Lane.URGENT, Lane.UNSURE, Lane.UNSORTED),
        "kept_in_search": kept_in_search,
        "tools": render_panels(request, "tools", selection),
        "bulk_actions": render_panels(request, "bulk", selection),
        **totals(selection),
        **_older(selection),
        # A list of ids comes whole, so that ticking them all leaves none out.
        **_rows(selection, MOST_IDS if filters.ids else FIRST_ROWS),
    }
    if not context["cards"]:
        context |= {"is_new": not selection.visible.any(), "is_unranked": new_messages().exists()}
    return render(request, "inbox/inbox.html", context)


def _own_work(user: User) -> dict[str, str]:
    """Their own cases, or else what is urgent, or else the shared queue."""
    everything = Selection(user, Filters())
    for lane in (Lane.MINE, Lane.URGENT) if user.can(Can.DECIDE) else ():
        if (everything.visible & everything.lane_rows(lane)).any():
            return {"lane": lane.value}
    return {"lane": Lane.ALL.value} if everything.worked else {}


def _narrow_to_recent(selection: Selection) -> None:
    """A queue opens on the last days, unless all its likely messages are older."""
    since = timezone.localdate() - RECENT
    is_recent = received_from(selection.matrix, start_of(since))
    if (selection.asked_for & is_recent).any() and (selection.undated_mask & ~is_recent).any():
        selection.filters = replace(selection.filters, since=since)


def totals(selection: Selection) -> dict[str, Any]:
    """`whole` ignores the dates, and so agrees with the side bar."""
    wanted = selection.asked_for
    return {"total": selection.count(selection.mask & wanted), "whole": selection.count(wanted)}


def _older(selection: Selection) -> dict[str, Any]:
    """What the first date leaves out."""
    matrix, since = selection.matrix, selection.filters.since
    if not (since and (older := selection.asked_for & ~received_from(matrix, start_of(since))).any()):
        return {}
    oldest = matrix.received[ByDate(matrix, oldest_first=True).first(older, 1)[0]]
    return {
        "older": selection.count(older),
        "oldest": datetime.fromtimestamp(oldest, UTC),
        "day_before": since - timedelta(days=1),
    }


def _rows(selection: Selection, limit: int) -> dict[str, Any]:
    found, cursor = selection.page(limit)
    if selection.is_queue and not selection.is_shared and selection.user.can(Can.DECIDE):
        found = with_other_suggestions(selection, found)
    return {
        "selection": selection,
        "cards": cards_for(selection, found, fold=not selection.filters.ids),
        "cursor": cursor,
        "is_explained": selection.is_ranked and bool(selection.ranker),
    }


@page(Can.READ)
def more_rows(request: PageRequest) -> HttpResponse:
    with Selection(request.user, parse_filters(request.GET), request.GET.get("cursor", "")) as selection:
        return render(request, "inbox/rows.html", _rows(selection, LATER_ROWS))


@page(Can.READ)
def filter_form(request: PageRequest) -> HttpResponse:
    filters = parse_filters(request.GET)
    context = {
        "filters": filters,
        "chosen_fields": filters.field.split(","),
        "states": Status.choices,
        "places": Place.objects.only("name"),
        "gateways": Gateway.objects.only("name"),
        "assignees": assignees(),
        "languages": language_choices(),
        "partners": Team.objects.filter(is_partner=True),
        "fields": all_fields() if sees_individuals(request.user) else [],
    }
    return render(request, "inbox/filter_form.html", context)


@page(Can.DECIDE)
def assignee_options(request: PageRequest) -> HttpResponse:
    return render(request, "inbox/assignee_options.html", {"assignees": assignees()})


@page(Can.READ)
def message_link(request: PageRequest, pk: int) -> HttpResponse:
    return redirect(f"{reverse('inbox:inbox')}?ids={visible_message(request.user, pk).pk}")


@page(Can.DECIDE)
def recent_actions(request: PageRequest) -> HttpResponse:
    shown = Paginator(RecentActions(request.user), ACTIONS_SHOWN).get_page(request.GET.get("page"))
    return render(request, "inbox/recent_actions.html", {"page": shown})


@page(Can.READ)
def groups(request: PageRequest) -> HttpResponse:
    selection = Selection(request.user, parse_filters(request.GET))
    return render(request, "inbox/groups.html", {"groups": similar_groups(selection)})


@page(Can.DECIDE)
def type_in(request: PageRequest) -> HttpResponse:
    context = {"categories": Category.objects.all(), "fields": all_fields()}
    return render(request, "inbox/type_in.html", context)
