"""The open message: its conversation, its case's properties, and the forms that act on them."""

import hashlib
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from ingest.models import Message
from triage.accounts.models import User
from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import audit_held, known_categories, visible_message
from triage.core.abilities import Can
from triage.core.pages import page
from triage.desk.inbox.cases.needs import workable_categories
from triage.desk.inbox.cases.owners import assignees
from triage.desk.inbox.cases.regrouping import other_cases
from triage.desk.inbox.conversation import MOST_TURNS, Turn, conversation
from triage.desk.inbox.details import message_details
from triage.desk.inbox.languages import language_choices
from triage.desk.inbox.models import NOBODY, Event, Outcome
from triage.desk.inbox.panels import render_panels

SLOTS = ("notice", "composer", "closing", "property")
SHOWN_AS_TURNS = (Event.Kind.REPLY, Event.Kind.FOLLOW_UP)
MOST_TO_MERGE = 10


def stamp_of(turns: list[Turn]) -> str:
    """It changes when a message comes or the state of a text or an attachment changes."""
    marks = [
        (turn.message and _mark_of(turn.message), turn.outgoing and (turn.outgoing.pk, turn.outgoing.state))
        for turn in turns
    ]
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:12]


def _mark_of(message: Message) -> tuple:
    return message.pk, *(message.attachments.values_list("state", "released") if message.attached else ())


@page(Can.READ)
def message_context(request: PageRequest, pk: int) -> HttpResponse:
    user, message = request.user, visible_message(request.user, pk)
    details = message_details(user, message)
    turns = conversation(user, pk, message.sender_id, message.entry.case)
    held = audit_held(user, [pk, *(turn.message.pk for turn in turns if turn.message)])
    status, events = details["case_status"], details["case_events"]
    lines = [
        Turn(event.at, event.detail, event=event) for event in events if event.kind not in SHOWN_AS_TURNS
    ]
    thread = sorted(
        [*(turns or [Turn(message.received_at, message.text, message)]), *lines], key=lambda turn: turn.at
    )
    at = next(position for position, turn in enumerate(thread) if turn.message == message)
    context = {
        "message": message,
        "before": thread[:at],
        "after": thread[at + 1 :],
        "stamp": stamp_of(turns),
        "authors": {event.user_id: event.user.name for event in events if event.user},
        "held": held,
        "accepted": [each for each in details["categories"] if each.is_accepted],
        "panels": {slot: render_panels(request, slot, message) for slot in SLOTS},  # type: ignore[arg-type]
        **details,
    }
    if user.can(Can.DECIDE):
        context |= _choices(user, message) | {"owner_key": status.case.owner_key if status else NOBODY}
    if "brief" not in request.GET:  # The menu of rare actions is mostly closed.
        context["more"] = {"panels": render_panels(request, "more", message)}
        context |= _regrouping(user, message, turns) if user.can(Can.DECIDE) else {}
    return render(request, "inbox/context.html", context)


def _choices(user: User, message: Message) -> dict[str, Any]:
    return {
        "assignees": assignees(),
        "workable": workable_categories(user, [message.pk]),
        "outcomes": Outcome.choices,
        "languages": language_choices(message.entry.language),
    }


def _regrouping(user: User, message: Message, turns: list[Turn]) -> dict[str, Any]:
    theirs = [turn.message for turn in turns if turn.message]
    case_id = message.entry.case
    has_others = len(theirs) >= MOST_TURNS or any(each.entry.case not in (None, case_id) for each in theirs)
    others = (
        list(other_cases(user, message).values_list("pk", flat=True)[:MOST_TO_MERGE]) if has_others else []
    )
    return {
        "open_categories": [category for category in known_categories(user) if not category.restricted],
        "members": [each for each in theirs if case_id and each.entry.case == case_id],
        "mergeable": Message.objects.filter(pk__in=others).order_by("-pk"),
    }
