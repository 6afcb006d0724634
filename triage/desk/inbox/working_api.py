"""Endpoints that change what becomes of messages."""

import secrets

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import visible_message, worked_category
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox import backlog, cases, decisions, ownership, reports, timeline
from triage.desk.inbox.filters import ASSIGNEE
from triage.desk.inbox.models import Decision, Event, Outcome
from triage.desk.inbox.queries import FilterSerializer, filters_of
from triage.desk.inbox.selection import Selection
from triage.desk.inbox.serializers import CountSerializer, CreatedSerializer, MessageIdsField, SlugField

LONGEST_TEXT = 4000


class DecideSerializer(serializers.Serializer):
    action = serializers.ChoiceField(decisions.Action.values)
    messages = MessageIdsField()
    category = SlugField(
        required=False, allow_blank=True, help_text="Where the verdict is given, or a move starts."
    )
    target = SlugField(required=False, help_text="Where a move ends.")
    overwrite = serializers.BooleanField(
        default=False,
        help_text="Replace a colleague's verdict, and withdraw the referrals of a case that ends.",
    )
    key = serializers.SlugField(required=False, max_length=64, help_text="Makes a retry harmless.")


class UndoSerializer(serializers.Serializer):
    overwrite = serializers.BooleanField(default=False, help_text="Withdraw the case's referrals.")


class DecisionSerializer(serializers.Serializer):
    key = serializers.CharField()


class SetOutcomeSerializer(serializers.Serializer):
    messages = MessageIdsField()
    category = SlugField()
    outcome = serializers.ChoiceField(Outcome.choices)
    due_at = serializers.DateTimeField(required=False, allow_null=True)


class AssignSerializer(serializers.Serializer):
    messages = MessageIdsField()
    assignee = serializers.RegexField(ASSIGNEE, help_text="user-ID, team-ID or nobody.")


class AssigneeSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()


class ClaimSerializer(serializers.Serializer):
    take_over = serializers.BooleanField(default=False)


class NoteSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST_TEXT)


class NeedSerializer(NoteSerializer):
    category = SlugField()


class ReportSerializer(NoteSerializer):
    sender = serializers.CharField(max_length=40, allow_blank=True, default="")
    place = serializers.CharField(max_length=100, allow_blank=True, default="")
    category = SlugField(required=False, allow_blank=True)


class CloseBacklogSerializer(FilterSerializer):
    until = serializers.DateField()


def _any_category(slug: str | None) -> Category | None:
    """Anyone may send a message to a category, whether or not they work it."""
    return get_object_or_404(Category, slug=slug) if slug else None


@endpoint(Can.DECIDE, takes=DecideSerializer, gives=DecisionSerializer)
def decide(request: ApiRequest, data: Data) -> Decision:
    """Give a verdict on, move, set aside or mark some messages. 409 warns of a colleague or a referral."""
    category = worked_category(request.user, data["category"]) if data.get("category") else None
    return decisions.decide(
        request.user,
        data.get("key") or secrets.token_hex(16),
        data["action"],
        data["messages"],
        category,
        _any_category(data.get("target")),
        overwrite=data["overwrite"],
    )


@endpoint(Can.DECIDE, takes=UndoSerializer)
def undo(request: ApiRequest, data: Data, key: str) -> None:
    """Undo one of your own decisions."""
    decisions.undo(request.user, key[:64], overwrite=data["overwrite"])


@endpoint(Can.DECIDE, takes=SetOutcomeSerializer)
def set_outcome(request: ApiRequest, data: Data) -> None:
    """Say what accepted messages need in one category, and by when."""
    decisions.require_visible(request.user, data["messages"])
    category = worked_category(request.user, data["category"])
    cases.set_outcome(request.user, category, set(data["messages"]), data["outcome"], data.get("due_at"))


@endpoint(Can.READ, gives=AssigneeSerializer, many=True)
def list_assignees(request: ApiRequest) -> list[dict[str, str]]:
    """The people and departments to whom messages can be assigned."""
    return [{"key": key, "name": name} for key, name in ownership.assignees()]


@endpoint(Can.DECIDE, takes=AssignSerializer)
def assign(request: ApiRequest, data: Data) -> None:
    """Assign messages to a person, a department or nobody."""
    ownership.assign(request.user, data["messages"], data["assignee"])


@endpoint(Can.DECIDE, takes=ClaimSerializer)
def claim(request: ApiRequest, data: Data, pk: int) -> None:
    """Tell colleagues that you have this message open. 409 names whoever has it already."""
    ownership.claim(request.user, pk, take_over=data["take_over"])


@endpoint(Can.DECIDE, takes=NoteSerializer)
def add_note(request: ApiRequest, data: Data, pk: int) -> None:
    """Add a note to the message's timeline."""
    timeline.record(request.user, [visible_message(request.user, pk).pk], Event.Kind.NOTE, text=data["text"])


@endpoint(Can.DECIDE, takes=NeedSerializer, gives=CreatedSerializer)
def pass_on_need(request: ApiRequest, data: Data, pk: int) -> dict[str, int]:
    """Give an open category the need in a restricted message, in your own words and without its sender."""
    message, category = visible_message(request.user, pk), get_object_or_404(Category, slug=data["category"])
    return {"id": reports.pass_on_need(request.user, message, category, data["text"])}


@endpoint(Can.DECIDE, takes=ReportSerializer, gives=CreatedSerializer)
def type_in(request: ApiRequest, data: Data) -> dict[str, int]:
    """Enter a report that came by phone or on paper."""
    category = _any_category(data.get("category"))
    return {"id": reports.type_in(request.user, data["text"], data["sender"], data["place"], category)}


@endpoint(Can.SUPERVISE, takes=CloseBacklogSerializer, gives=CountSerializer)
def close_backlog(request: ApiRequest, data: Data) -> dict[str, int]:
    """Close the filtered messages as not reviewed, except urgent, restricted, accepted and unsure ones."""
    return {"count": backlog.close_backlog(Selection(request.user, filters_of(data)))}
