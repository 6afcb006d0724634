"""Endpoints for a case's status, due time, owner and messages."""

from collections.abc import Callable

from django.http import Http404
from django.utils.translation import gettext as _
from rest_framework import serializers

from lexicons.errors import InputError
from triage.accounts.models import User
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import visible_message, with_slug
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.desk.inbox.actions import Step, perform
from triage.desk.inbox.cases import needs, owners, regrouping
from triage.desk.inbox.cases.status import CaseStatus, statuses
from triage.desk.inbox.conflicts import Objections
from triage.desk.inbox.decisions import accept_first
from triage.desk.inbox.filters import ASSIGNEE
from triage.desk.inbox.models import Event, Outcome
from triage.desk.inbox.serializers import (
    AccountSerializer,
    CaseSerializer,
    MessageIdsField,
    RetrySerializer,
    SlugField,
    terms_of,
)

Kind = Event.Kind


class MessagesSerializer(RetrySerializer):
    messages = MessageIdsField()


class SetOutcomeSerializer(MessagesSerializer, AccountSerializer):
    category = SlugField(required=False, help_text="Without one, it applies to the messages' whole cases.")
    outcome = serializers.ChoiceField(Outcome.choices, required=False)
    due_at = serializers.DateTimeField(required=False, allow_null=True)


class AssignSerializer(MessagesSerializer):
    assignee = serializers.RegexField(ASSIGNEE, help_text="user-ID, team-ID or nobody.")


class AssigneeSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()


class ReadSerializer(serializers.Serializer):
    last = IdField(default=2**53, help_text="The last message that you saw. Later ones stay unread.")


def _status_of(request: ApiRequest, pk: int) -> CaseStatus:
    """Any of a case's messages leads to it, so a reference still works after a merge."""
    case_id = visible_message(request.user, pk).entry.case
    if case_id is None:
        raise Http404
    return statuses(request.user, [case_id])[case_id]


@endpoint(Can.READ, gives=CaseSerializer)
def show_case(request: ApiRequest, pk: int) -> CaseStatus:
    """A case, by its id or by that of any of its messages."""
    return _status_of(request, pk)


@endpoint(Can.DECIDE, takes=ReadSerializer)
def mark_read(request: ApiRequest, data: Data, pk: int) -> None:
    """Say that you have read the case. That counts if you own it, or nobody does."""
    owners.mark_read(request.user, _status_of(request, pk).case, data["last"])


@endpoint(Can.DECIDE, takes=SetOutcomeSerializer)
def set_outcome(request: ApiRequest, data: Data) -> None:
    """Say what accepted messages need, or by when, or both."""
    user, ids, outcome, due_at = request.user, data["messages"], data.get("outcome"), data.get("due_at")
    if not (outcome or due_at):
        raise InputError(_("Give an outcome or a due time."))
    category = (
        with_slug(needs.workable_categories(user, ids), data["category"]) if "category" in data else None
    )

    def change(objections: Objections) -> list[Step]:
        # A second account of what was done is not the same action.
        objections.add_if_stale(Kind.OUTCOME if outcome else Kind.DUE, None if data["note"] else outcome)
        steps = accept_first(user, data["accept"], sorted(set(ids)), objections)
        objections.check()
        if outcome:
            needs.set_outcome(user, category, set(ids), outcome, data["note"])
        if due_at and outcome != Outcome.RESOLVED:
            needs.set_due(user, category, set(ids), due_at)
        return steps

    action, is_secret = Kind.OUTCOME if outcome else Kind.DUE, bool(category and category.restricted)
    perform(user, terms_of(data, ids), action, ids, change, outcome or "", is_secret=is_secret)


@endpoint(Can.READ, gives=AssigneeSerializer, many=True)
def list_assignees(request: ApiRequest) -> list[dict[str, str]]:
    """The people and departments to whom messages can be assigned."""
    return [{"key": key, "name": name} for key, name in owners.assignees()]


@endpoint(Can.DECIDE, takes=AssignSerializer)
def assign(request: ApiRequest, data: Data) -> None:
    """Give the messages' cases to a person, a department or nobody."""
    ids, name = data["messages"], owners.name_of(data["assignee"])

    def change(objections: Objections) -> None:
        objections.add_if_stale(Kind.ASSIGN, name)
        owners.assign(request.user, ids, data["assignee"])

    perform(request.user, terms_of(data, ids), Kind.ASSIGN, ids, change, name)


@endpoint(Can.DECIDE, takes=MessagesSerializer)
def split_case(request: ApiRequest, data: Data) -> None:
    """Make a case of their own from some of one case's messages."""
    _regroup(request, data, Kind.SPLIT, regrouping.split)


@endpoint(Can.DECIDE, takes=MessagesSerializer)
def merge_cases(request: ApiRequest, data: Data) -> None:
    """Make one case of these messages' cases. They must be one person's, with the same restrictions."""
    _regroup(request, data, Kind.MERGE, regrouping.merge)


def _regroup(
    request: ApiRequest, data: Data, action: str, regroup: Callable[[User, list[int]], None]
) -> None:
    def change(objections: Objections) -> None:
        objections.add_if_stale(action)
        objections.check()
        regroup(request.user, data["messages"])

    perform(request.user, terms_of(data, data["messages"]), action, data["messages"], change)
