"""What an open inbox asks for every few seconds, so that it follows colleagues and gateways."""

import hashlib
from dataclasses import replace
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string
from rest_framework import serializers

from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.api import IdField, validated
from triage.core.pages import page
from triage.desk.inbox.conversation import conversation
from triage.desk.inbox.counts import counted_sidebar_items
from triage.desk.inbox.facts import facts_of
from triage.desk.inbox.filters import Filters
from triage.desk.inbox.open_message import stamp_of
from triage.desk.inbox.queries import FilterSerializer, filters_of
from triage.desk.inbox.selection import Selection
from triage.desk.inbox.views import totals


class ChangesSerializer(FilterSerializer):
    after = serializers.IntegerField(min_value=0, max_value=2**53, default=0)  # the newest id when it loaded
    rows = serializers.RegexField(r"^[0-9]{1,15}([,.][0-9]{1,15}){0,399}$", default="")  # 7,8.9 is two rows
    is_whole = serializers.BooleanField(default=False)  # The list has no other rows.
    open = IdField(default=0)
    stamp = serializers.CharField(max_length=20, default="")


@page(Can.READ)
def changes(request: PageRequest) -> HttpResponse:
    """The answer is empty if it would be the same as the last. A hidden message never changes it."""
    data = validated(ChangesSerializer, request.GET)
    filters = filters_of(data)
    # A search is too slow to repeat, and may be logged.
    with Selection(request.user, replace(filters, q="")) as selection:
        html = render_to_string("inbox/changes.html", _news(selection, filters, data), request)
    stamp = hashlib.sha256(html.encode()).hexdigest()[:16]
    return (
        HttpResponse(status=204)
        if stamp == data["stamp"]
        else HttpResponse(f'<data value="{stamp}">{html}</data>')
    )


def _news(selection: Selection, filters: Filters, data: dict[str, Any]) -> dict[str, Any]:
    rows = [list(map(int, row.split("."))) for row in data["rows"].split(",") if row]
    sidebar = counted_sidebar_items(selection.user)
    return {
        "selection": selection,
        "filters": filters,
        "rows": facts_of(selection, rows).values(),
        "sidebar": sidebar,
        "to_do": next((item.to_do for item in sidebar if item.category == selection.category), None),
        "thread": _thread_stamp(selection, data["open"]),
        **({} if filters.q else totals(selection) | {"arrivals": _arrivals(selection, rows, data)}),
    }


def _thread_stamp(selection: Selection, message_id: int) -> str:
    matrix = selection.matrix
    for row in matrix.known_rows([message_id]):
        if selection.visible[row]:
            sender_id, case_id = int(matrix.sender[row]), int(matrix.case[row])
            return stamp_of(conversation(selection.user, message_id, sender_id, case_id))
    return ""


def _arrivals(selection: Selection, rows: list[list[int]], data: dict[str, Any]) -> int:
    """How many rows the list would gain if it were loaded again."""
    matrix = selection.matrix
    shown = matrix.mask_of(pk for row in rows for pk in row)
    if selection.lists_cases:
        shown = selection.with_cases(shown, shown & selection.visible)
    gained = selection.mask & selection.asked_for & ~shown
    return selection.count(gained if data["is_whole"] else gained & matrix.mask_after(data["after"]))
