from itertools import groupby
from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from ingest.languages import message_languages
from triage.accounts.requests import PageRequest
from triage.analysis.discussions import drawing
from triage.analysis.discussions.api import ChatLineQuerySerializer, LineNumber
from triage.analysis.discussions.chats import chats_of, deletable_chats
from triage.analysis.discussions.logs import ChatLog, Line, Log, NotesLog
from triage.analysis.discussions.models import Chat, Region
from triage.core.abilities import Can
from triage.core.api import validated
from triage.core.pages import page

CHATS_A_PAGE = 20
LINES_A_PAGE = 80
LINES_BEFORE = 3
REGIONS_A_PAGE = 8


class LogAddress(ChatLineQuerySerializer):
    line = LineNumber(required=False)  # Open the log at this line, with a few before it.
    start = LineNumber(default=1)  # Or exactly here.


@page(Can.SUPERVISE)
def all_chats(request: PageRequest) -> HttpResponse:
    chats = chats_of(request.user) | deletable_chats(request.user)
    shown = Paginator(chats, CHATS_A_PAGE).get_page(request.GET.get("page"))
    context = {"page": shown, "languages": message_languages()}
    return render(request, "discussions/list.html", context)


@page(Can.SUPERVISE)
def one_chat(request: PageRequest, pk: int) -> HttpResponse:
    chat, address = get_object_or_404(chats_of(request.user), pk=pk), validated(LogAddress, request.GET)
    if chat.progress != Chat.Progress.DONE:
        return render(request, "discussions/unfinished.html", {"chat": chat})
    return _show(request, ChatLog(request.user, pk, address["anonymous"]), address, chat=chat)


@page(Can.SUPERVISE)
def notes(request: PageRequest, pk: int) -> HttpResponse:
    address = validated(LogAddress, request.GET)
    log = NotesLog(request.user, pk, address["anonymous"])
    return _show(request, log, address, message=log.message)


def _show(request: PageRequest, log: Log, address: dict[str, Any], **context: Any) -> HttpResponse:
    chosen = log.select(address.get("thread"))
    numbers, size = chosen.numbers, len(log.structure)
    at = int(np.searchsorted(numbers, address.get("line", address["start"])))
    at = max(min(at, len(numbers) - 1) - LINES_BEFORE * ("line" in address), 0)
    lines = chosen[at : at + LINES_A_PAGE]
    first, last = (lines[0].number, lines[-1].number) if lines else (0, 0)
    near = [each for each in log.regions if each.start <= last and each.end >= first]

    def region_of(line: Line) -> int:
        return next((index for index, each in enumerate(near) if each.start <= line.number <= each.end), -1)

    best = Paginator(log.regions, REGIONS_A_PAGE).get_page(request.GET.get("page"))
    openings = {line.number: line for line in log.lines(sorted(region.start for region in best))}
    stretches: list[tuple[Region | None, list[Line]]] = [
        (near[index] if index >= 0 else None, list(group)) for index, group in groupby(lines, region_of)
    ]
    context |= {
        "address": address,
        "size": size,
        "speakers": int(log.structure["speaker"].max(initial=0)),
        "threads": len(np.unique(log.structure["thread"])),
        "chosen": len(numbers),
        "first": first,
        "last": last,
        "earlier": int(numbers[max(at - LINES_A_PAGE, 0)]) if at else None,
        "later": int(numbers[at + LINES_A_PAGE]) if at + LINES_A_PAGE < len(numbers) else None,
        "stretches": stretches,
        "graph": drawing.reply_graph(lines, near),
        "bars": drawing.overview(size, log.regions) if size > LINES_A_PAGE else [],
        "page": best,
        "best": [(region, openings.get(region.start)) for region in best],
    }
    return render(request, "discussions/log.html", context)
