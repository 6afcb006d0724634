from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ingest.segments import count_segments
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import audit_held
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.desk.inbox.serializers import MaskedField
from triage.fields.serializers import FieldTableSerializer
from triage.outreach.announcements.groups import members_of
from triage.outreach.announcements.mailings.api import MailingAccountSerializer
from triage.outreach.announcements.models import Group
from triage.outreach.polls import asking, replies, rulings
from triage.outreach.polls.models import Poll, Reply
from triage.outreach.polls.results import results_of
from triage.outreach.polls.standing import Kind

MAX_QUESTION_LENGTH = 1000
DEFAULT_HOURS = 48
MAX_HOURS = 90 * 24


class NewPollSerializer(serializers.Serializer):
    question = serializers.CharField(max_length=MAX_QUESTION_LENGTH)
    choices = serializers.ListField(
        child=serializers.CharField(max_length=1000, allow_blank=True),
        max_length=100,
        default=list,
        help_text="An entry with several lines is a choice for each line.",
    )
    group = IdField(allow_null=True, default=None, help_text="Without one, anyone's message is a reply.")
    send = serializers.BooleanField(default=False, help_text="False records a poll that was sent elsewhere.")
    opens_at = serializers.DateTimeField(
        allow_null=True, default=None, help_text="When it was sent elsewhere."
    )
    hours = serializers.IntegerField(min_value=1, max_value=MAX_HOURS, default=DEFAULT_HOURS)
    key = serializers.CharField(max_length=64, default="", help_text="Makes a repeated request harmless.")


class PollSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    question = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField())
    audience = serializers.CharField(help_text="The group's name; empty for anyone.")
    sent_here = serializers.BooleanField()
    opens_at = serializers.DateTimeField()
    closes_at = serializers.DateTimeField()
    is_open = serializers.BooleanField()
    asked = serializers.IntegerField()
    left_out = serializers.IntegerField(help_text="Members who must not be texted.")
    account = MailingAccountSerializer()


class PollPreviewSerializer(serializers.Serializer):
    text = serializers.CharField()
    members = serializers.IntegerField()
    segments = serializers.IntegerField(help_text="For all members together.")


class PollTallySerializer(serializers.Serializer):
    name = serializers.CharField()
    people = serializers.IntegerField()


class PollPlaceSerializer(PollTallySerializer):
    id = serializers.IntegerField(allow_null=True)
    choices = serializers.ListField(child=serializers.IntegerField())
    no_choice = serializers.IntegerField()
    response_rate = serializers.FloatField(allow_null=True)


class PollResultsSerializer(serializers.Serializer):
    on_topic = serializers.IntegerField()
    off_topic = serializers.IntegerField()
    unscored = serializers.IntegerField()
    unsettled = serializers.IntegerField(help_text="Those of the replies above that wait for a person.")
    people = serializers.IntegerField()
    asked = serializers.IntegerField(allow_null=True, help_text="Those whom the question may have reached.")
    response_rate = serializers.FloatField(allow_null=True, help_text="From 0 to 1.")
    choices = PollTallySerializer(many=True)
    no_choice = serializers.IntegerField()
    terms = PollTallySerializer(many=True)
    places = PollPlaceSerializer(many=True)
    fields = FieldTableSerializer(  # type: ignore[assignment]
        many=True, help_text="Each has a row for each choice, and one more if some people made none."
    )
    response_rates = serializers.DictField(
        child=serializers.ListField(child=serializers.FloatField(allow_null=True)),
        help_text="For each field, the share of each group's asked people who answered.",
    )


class PollReplyFilterSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.choices, default="")


class PollRepliesSerializer(serializers.ListSerializer):
    def to_representation(self, shown: Any) -> list[Any]:
        audit_held(self.context["request"].user, [reply.pk for reply in shown])
        return super().to_representation(shown)


class PollReplySerializer(serializers.Serializer):
    id = serializers.IntegerField(source="pk", help_text="The message's id.")
    text = MaskedField(source="message.text")
    received_at = serializers.DateTimeField(source="message.received_at")
    urgent = serializers.BooleanField(source="message.entry.urgent")
    score = serializers.FloatField(allow_null=True, help_text="From 0 to 1; higher is further off topic.")
    off_topic = serializers.BooleanField(source="is_flagged", allow_null=True)
    unsettled = serializers.BooleanField(source="is_unsettled", help_text="It waits for a person.")
    choice = serializers.SerializerMethodField(help_text="The choice that it counts for.")
    ruled = serializers.BooleanField(source="is_decided", help_text="A person decided it, or an alike reply.")
    version = serializers.CharField()

    class Meta:
        list_serializer_class = PollRepliesSerializer

    def get_choice(self, reply: Any) -> str | None:
        return None if reply.vote is None else reply.poll.choices[reply.vote]


class UnsettledReplySerializer(PollReplySerializer):
    alike = serializers.IntegerField(help_text="How many other replies will follow a ruling on this one.")


class PollVersionSerializer(serializers.Serializer):
    version = serializers.CharField(
        max_length=64,
        required=False,
        help_text="The version that you saw. If it is stale, the answer is 409.",
    )
    overwrite = serializers.BooleanField(default=False, help_text="Go ahead in spite of what a 409 said.")


class PollRulingSerializer(PollVersionSerializer):
    off_topic = serializers.BooleanField()
    choice = serializers.CharField(max_length=asking.MAX_CHOICE_LENGTH, allow_blank=True, required=False)
    alike = serializers.BooleanField(default=True, help_text="Whether alike replies follow.")


@endpoint(Can.READ, gives=PollSerializer, many=True)
def list_polls(request: ApiRequest) -> QuerySet[Poll]:
    """The latest first."""
    return Poll.objects.all()


@endpoint(Can.SUPERVISE, takes=NewPollSerializer, gives=PollSerializer)
def start_poll(request: ApiRequest, data: Data) -> Poll:
    """Send a poll to a group, or record one that was sent elsewhere."""
    return asking.start_poll(request.user, _draft(data), data["key"])


@endpoint(Can.SUPERVISE, takes=NewPollSerializer, gives=PollPreviewSerializer)
def preview_poll(request: ApiRequest, data: Data) -> Data:
    """The SMS and the most that it could cost. Nothing is saved or sent."""
    poll = _draft(data)
    members = members_of(poll.group).count() if poll.group else 0
    return {"text": poll.text, "members": members, "segments": members * count_segments(poll.text)}


@endpoint(Can.READ, gives=PollSerializer)
def get_poll(request: ApiRequest, pk: int) -> Poll:
    """One poll."""
    return get_object_or_404(Poll, pk=pk)


@endpoint(Can.SUPERVISE, gives=PollSerializer)
def close_poll(request: ApiRequest, pk: int) -> Poll:
    """End the window now, and withdraw the texts that have not gone."""
    return asking.close_poll(request.user, get_object_or_404(Poll, pk=pk))


@endpoint(Can.SUPERVISE)
def delete_poll(request: ApiRequest, pk: int) -> None:
    """Delete a poll and its results. The messages stay."""
    asking.delete_poll(request.user, get_object_or_404(Poll, pk=pk))


@endpoint(Can.READ, gives=PollResultsSerializer)
def get_results(request: ApiRequest, pk: int) -> Data:
    """Counted over the answers that you may see, once for each person."""
    poll = get_object_or_404(Poll, pk=pk)
    return vars(results_of(request.user, poll)) | replies.count_replies(request.user, [poll])[pk]


@endpoint(Can.READ, takes=PollReplyFilterSerializer, gives=PollReplySerializer, many=True)
def list_replies(request: ApiRequest, data: Data, pk: int) -> QuerySet[Reply]:
    """The replies that you may see: urgent ones first, then the latest."""
    return replies.replies_to(request.user, get_object_or_404(Poll, pk=pk), data["kind"])


@endpoint(Can.READ, gives=UnsettledReplySerializer, many=True)
def list_unsettled(request: ApiRequest, pk: int) -> replies.Unsettled:
    """One of each set of alike replies that wait for a person: urgent ones first, then the largest sets."""
    return replies.Unsettled(request.user, get_object_or_404(Poll, pk=pk))


@endpoint(Can.DECIDE, takes=PollRulingSerializer)
def rule_on_reply(request: ApiRequest, data: Data, pk: int) -> None:
    """Say whether this message answers its poll, and with which choice. Scoring never changes that."""
    rulings.rule(
        request.user, pk, data["off_topic"], data.get("choice"), alike=data["alike"], version=_seen(data)
    )


@endpoint(Can.DECIDE, takes=PollVersionSerializer)
def withdraw_ruling(request: ApiRequest, data: Data, pk: int) -> None:
    """This reply, and those that followed it, stand again as they were read."""
    rulings.withdraw(request.user, pk, _seen(data))


def _seen(data: Data) -> str | None:
    return None if data["overwrite"] else data.get("version")


def _draft(data: Data) -> Poll:
    return asking.draft_poll(
        data["question"],
        [line.strip() for entry in data["choices"] for line in entry.splitlines() if line.strip()],
        get_object_or_404(Group, pk=data["group"]) if data["group"] else None,
        send=data["send"],
        hours=data["hours"],
        opens_at=data["opens_at"],
    )
