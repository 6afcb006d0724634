"""Endpoints that change what becomes of messages."""

from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest.languages import language_name
from lexicons.errors import InputError
from lexicons.languages import UNKNOWN, language_codes
from triage.accounts.models import User
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import memberships, visible_message, with_slug, worked_category
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox import backlog, claims, coding, decisions, reports, timeline
from triage.desk.inbox import undo as undoing
from triage.desk.inbox.actions import perform
from triage.desk.inbox.cases.rules import route
from triage.desk.inbox.conflicts import Terms, check_fresh, require_visible
from triage.desk.inbox.history import RecentActions
from triage.desk.inbox.languages import give_language
from triage.desk.inbox.models import Decision, Event
from triage.desk.inbox.queries import FilterSerializer, filters_of
from triage.desk.inbox.selection import Selection
from triage.desk.inbox.serializers import (
    LONGEST_TEXT,
    CountSerializer,
    CreatedSerializer,
    MessageIdsField,
    RetrySerializer,
    SlugField,
    WriteSerializer,
    terms_of,
)
from triage.fields.catalogue import read_strictly
from triage.fields.serializers import WrittenValuesField

MOST_CODES = 50


class DecideSerializer(RetrySerializer):
    action = serializers.ChoiceField(decisions.Action.values)
    messages = MessageIdsField()
    category = SlugField(
        required=False, allow_blank=True, help_text="Where the verdict is given, or a move starts."
    )
    target = SlugField(required=False, help_text="Where a move ends.")
    categories = serializers.ListField(
        child=SlugField(),
        required=False,
        max_length=MOST_CODES,
        help_text="For `code`: those that get a yes.",
    )
    suggested = serializers.ListField(
        child=SlugField(),
        required=False,
        max_length=MOST_CODES,
        help_text="For `code`: those that you saw suggested. If one is not in `categories`, it gets a no.",
    )
    grace = serializers.BooleanField(
        default=False, help_text="Lets you undo a move into a restricted category for 30 seconds."
    )


class UndoSerializer(serializers.Serializer):
    overwrite = serializers.BooleanField(default=False, help_text="Withdraw the case's referrals.")


class DecisionSerializer(serializers.Serializer):
    key = serializers.CharField()


class PastActionSerializer(serializers.Serializer):
    key = serializers.CharField(source="decision.key")
    at = serializers.DateTimeField(source="decision.at")
    action = serializers.CharField(source="decision.action")
    name = serializers.CharField()
    messages = serializers.ListField(source="message_ids", child=serializers.IntegerField())
    undone = serializers.BooleanField(source="decision.undone")
    can_undo = serializers.BooleanField()


class LanguageSerializer(WriteSerializer):
    language = serializers.RegexField(
        r"^[a-z]{2,3}$", allow_blank=True, help_text="Empty if it is not known."
    )

    def validate_language(self, written: str) -> str:
        return "" if written == UNKNOWN else "".join(language_codes([written]))


class ClaimSerializer(serializers.Serializer):
    take_over = serializers.BooleanField(default=False)


class NoteSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST_TEXT)


class KeyedNoteSerializer(NoteSerializer, RetrySerializer):
    pass


class NeedSerializer(NoteSerializer):
    category = SlugField()


class ReportSerializer(NoteSerializer):
    sender = serializers.CharField(max_length=40, allow_blank=True, default="")
    place = serializers.CharField(max_length=100, allow_blank=True, default="")
    category = SlugField(required=False, allow_blank=True)
    fields = WrittenValuesField(default=dict)  # type: ignore[assignment]


class CloseBacklogSerializer(FilterSerializer):
    until = serializers.DateField()


def _any_category(user: User, slug: str) -> Category:
    """Anyone may send a message to a category, whether or not they work it."""
    category = with_slug(memberships(user), slug)
    if category.archived:
        raise InputError(_("“%s” is archived. Restore it first.") % category.name)
    return category


@endpoint(Can.DECIDE, takes=DecideSerializer, gives=DecisionSerializer)
def decide(request: ApiRequest, data: Data) -> Decision:
    """Give a verdict on, code, move, set aside or mark messages. 409 warns of a colleague or a referral."""
    user, terms = request.user, terms_of(data, data["messages"])
    if data["action"] == decisions.Action.CODE:
        if "categories" not in data:
            raise InputError(_("Coding needs a list of categories. The list may be empty."))
        chosen = [_any_category(user, slug) for slug in data["categories"]]
        return coding.code(user, terms, data["messages"], chosen, data.get("suggested"), grace=data["grace"])
    category = worked_category(user, data["category"]) if data.get("category") else None
    return decisions.decide(
        request.user,
        terms.key,
        data["action"],
        data["messages"],
        category,
        _any_category(user, data["target"]) if data.get("target") else None,
        overwrite=terms.overwrite,
        versions=terms.versions,
        grace=data["grace"],
    )


@endpoint(Can.DECIDE, gives=PastActionSerializer, many=True)
def list_decisions(request: ApiRequest) -> RecentActions:
    """Your actions of the last seven days, newest first."""
    return RecentActions(request.user)


@endpoint(Can.DECIDE, takes=UndoSerializer)
def undo(request: ApiRequest, data: Data, key: str) -> None:
    """Undo one of your own decisions."""
    undoing.undo(request.user, key[:64], overwrite=data["overwrite"])


@endpoint(Can.DECIDE, takes=LanguageSerializer)
def set_language(request: ApiRequest, data: Data, pk: int) -> None:
    """Say which language a message is in. Detection never changes it, and templates and rules follow it."""
    with changing():
        require_visible(request.user, [pk])
        name = language_name(data["language"]) or "—"
        check_fresh(request.user, terms_of(data, [pk]), Event.Kind.LANGUAGE, name)
        changed = give_language(visible_message(request.user, pk), data["language"])
        timeline.record(request.user, [pk], Event.Kind.LANGUAGE, text=name)
        route(changed)


@endpoint(Can.DECIDE, takes=ClaimSerializer)
def claim(request: ApiRequest, data: Data, pk: int) -> None:
    """Tell colleagues that you have this message open. 409 names whoever has it already."""
    claims.claim(request.user, pk, take_over=data["take_over"])


@endpoint(Can.DECIDE)
def release_claim(request: ApiRequest, pk: int) -> None:
    """Tell colleagues that you no longer have this message open."""
    claims.release(request.user, pk)


@endpoint(Can.DECIDE, takes=KeyedNoteSerializer)
def add_note(request: ApiRequest, data: Data, pk: int) -> None:
    """Add a note to the message's timeline."""
    user = request.user
    perform(
        user,
        Terms(data["key"]),
        "",
        [pk],
        lambda _objections: timeline.record(user, [pk], Event.Kind.NOTE, text=data["text"]),
    )


@endpoint(Can.DECIDE, takes=NeedSerializer, gives=CreatedSerializer)
def pass_on_need(request: ApiRequest, data: Data, pk: int) -> dict[str, int]:
    """Give an open category the need in a restricted message, in your own words and without its sender."""
    message, category = visible_message(request.user, pk), _any_category(request.user, data["category"])
    return {"id": reports.pass_on_need(request.user, message, category, data["text"])}


@endpoint(Can.DECIDE, takes=ReportSerializer, gives=CreatedSerializer)
def type_in(request: ApiRequest, data: Data) -> dict[str, int]:
    """Enter a report that came by phone or on paper."""
    category = _any_category(request.user, data["category"]) if data.get("category") else None
    fields = {field.slug: value for field, value in read_strictly(data["fields"]).items() if value}
    return {
        "id": reports.type_in(request.user, data["text"], data["sender"], data["place"], category, fields)
    }


@endpoint(Can.SUPERVISE, takes=CloseBacklogSerializer, gives=CountSerializer)
def close_backlog(request: ApiRequest, data: Data) -> dict[str, int]:
    """Close the filtered messages as not reviewed, except urgent, restricted, accepted and unsure ones."""
    return {"count": backlog.close_backlog(Selection(request.user, filters_of(data)))}
