from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from rest_framework import serializers

from ingest.models import Gateway
from triage.accounts.models import User, staff_who
from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import memberships, visible_message, worked_categories
from triage.categories.backlog import new_messages
from triage.categories.matrix.arrays import row_blocks
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.core.api import validated
from triage.core.menu import menu_for
from triage.core.pages import page
from triage.desk.inbox.cards import cards_for
from triage.desk.inbox.counts import arrivals, counted_sidebar_items, sidebar_items
from triage.desk.inbox.details import message_details
from triage.desk.inbox.filters import Lane, Status
from triage.desk.inbox.groups import similar_groups
from triage.desk.inbox.models import Outcome
from triage.desk.inbox.ownership import assignees
from triage.desk.inbox.panels import render_panels
from triage.desk.inbox.queries import FilterSerializer, filters_of, parse_filters
from triage.desk.inbox.selection import Selection, start_of
from triage.gazetteer.models import Place

# The page comes with two screens of rows, and its script fetches more at once.
FIRST_ROWS = 16
LATER_ROWS = 60
RECENT = timedelta(days=7)


class ArrivalsSerializer(FilterSerializer):
    after = serializers.IntegerField(min_value=0, max_value=2**53, default=0)


@page(Can.SIGN_IN)
def home(request: PageRequest) -> HttpResponse:
    return redirect(menu_for(request.user)["main"][0].url_name)


@page(Can.READ)
def inbox(request: PageRequest) -> HttpResponse:
    user, filters = request.user, parse_filters(request.GET)
    if not request.GET and (worked := worked_categories(user)):
        return redirect(f"{request.path}?{urlencode({'category': worked[0].slug})}")
    if filters.lane == Lane.SCREEN:
        return redirect("screening:lane")
    selection = Selection(user, filters)
    is_queue = selection.is_ranked or filters.lane == Lane.UNSORTED
    if is_queue and "since" not in request.GET and not filters.until:
        _narrow_to_recent(selection)
    query = request.GET.copy()
    query["since"] = str(selection.filters.since or "")
    categories = list(memberships(user))
    context = {
        "title": selection.category or (Lane(filters.lane).label if filters.lane else ""),
        "filters": selection.filters,
        "query": query,
        "sidebar": sidebar_items(selection),
        "saved_views": user.saved_views.all(),
        "categories": categories,
        "safe_category": _safe_category(categories),
        "newest_id": selection.matrix.newest_id(selection.visible),
        "tools": render_panels(request, "tools", selection),
        "bulk_actions": render_panels(request, "bulk", selection),
        **_totals(selection),
        **_rows(selection, FIRST_ROWS),
    }
    if not context["cards"]:
        context |= {"is_new": not selection.visible.any(), "is_unranked": new_messages().exists()}
    return render(request, "inbox/inbox.html", context)


def _narrow_to_recent(selection: Selection) -> None:
    """A queue opens on the last days, unless all its likely messages are older."""
    since = timezone.localdate() - RECENT
    is_recent = selection.matrix.received >= start_of(since)
    if (selection.asked_for & is_recent).any() and (selection.undated_mask & ~is_recent).any():
        selection.filters = replace(selection.filters, since=since)


def _safe_category(categories: list[Category]) -> Category | None:
    """The category that the restrict key moves a message to. One with cleared staff is preferred."""
    restricted = [category for category in categories if category.restricted]
    if len(restricted) > 1:
        return (
            Category.objects.filter(restricted=True, members__in=staff_who(Can.DECIDE)).order_by("pk").first()
            or restricted[0]
        )
    return next(iter(restricted), None)


def _totals(selection: Selection) -> dict[str, Any]:
    received, wanted, since = selection.matrix.received, selection.asked_for, selection.filters.since
    totals: dict[str, Any] = {"total": int(np.count_nonzero(selection.mask & wanted))}
    if since and (older := wanted & (received < start_of(since))).any():
        oldest = min(received.take(rows).min() for rows in row_blocks(older) if len(rows))
        totals |= {
            "older": int(np.count_nonzero(older)),
            "oldest": datetime.fromtimestamp(oldest, UTC),
            "day_before": since - timedelta(days=1),
        }
    return totals


def _rows(selection: Selection, limit: int) -> dict[str, Any]:
    found, cursor = selection.page(limit)
    return {
        "selection": selection,
        "cards": cards_for(selection, found, fold=not selection.filters.ids),
        "cursor": cursor,
    }


@page(Can.READ)
def more_rows(request: PageRequest) -> HttpResponse:
    selection = Selection(request.user, parse_filters(request.GET), request.GET.get("cursor", ""))
    return render(request, "inbox/rows.html", _rows(selection, LATER_ROWS))


@page(Can.READ)
def sidebar(request: PageRequest) -> HttpResponse:
    data = validated(ArrivalsSerializer, request.GET)
    selection = Selection(request.user, filters_of(data))
    context = {
        "sidebar": counted_sidebar_items(request.user),
        "filters": selection.filters,
        "arrivals": arrivals(selection, data["after"]),
    }
    return render(request, "inbox/counts.html", context)


@page(Can.READ)
def filter_form(request: PageRequest) -> HttpResponse:
    context = {
        "filters": parse_filters(request.GET),
        "query": request.GET,
        "states": Status.choices,
        "places": Place.objects.only("name"),
        "gateways": Gateway.objects.only("name"),
        "assignees": assignees(),
    }
    return render(request, "inbox/filter_form.html", context)


@page(Can.DECIDE)
def assignee_options(request: PageRequest) -> HttpResponse:
    return render(request, "inbox/assignee_options.html", {"assignees": assignees()})


@page(Can.READ)
def message_link(request: PageRequest, pk: int) -> HttpResponse:
    return redirect(f"{reverse('inbox:inbox')}?ids={visible_message(request.user, pk).pk}")


@page(Can.READ)
def message_context(request: PageRequest, pk: int) -> HttpResponse:
    user: User = request.user
    message = visible_message(user, pk)
    context = {
        "message": message,
        "worked": worked_categories(user),
        "open_categories": [category for category in memberships(user) if not category.restricted],
        "outcomes": [choice for choice in Outcome.choices if choice[0] != Outcome.REFERRED],
        "panels": render_panels(request, "message", message),
        **message_details(user, message),
    }
    context["is_held"] = any(status.hold for status in context["categories"])
    return render(request, "inbox/context.html", context)


@page(Can.READ)
def groups(request: PageRequest) -> HttpResponse:
    selection = Selection(request.user, parse_filters(request.GET))
    return render(request, "inbox/groups.html", {"groups": similar_groups(selection)})


@page(Can.DECIDE)
def type_in(request: PageRequest) -> HttpResponse:
    return render(request, "inbox/type_in.html", {"categories": Category.objects.all()})
