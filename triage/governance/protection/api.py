from functools import partial

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ingest.limits import MAX_ATTACHMENTS, MAX_FIELD_LENGTH, MAX_TEXT_LENGTH
from ingest.models import Sender
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import visible_message
from triage.categories.models import Bar
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.desk.attachments.access import openable
from triage.governance.protection import bars, erasure, matching, redaction, retention, senders
from triage.governance.protection.models import Retention

SHORTEST_PERIOD = 7  # A typing mistake should not erase this week's work.
DaysField = partial(
    serializers.IntegerField, min_value=SHORTEST_PERIOD, max_value=36_500, allow_null=True, default=None
)


class ContactRuleSerializer(serializers.Serializer):
    contact_rule = serializers.ChoiceField(Sender.ContactRule.choices)


class SenderDetailsSerializer(ContactRuleSerializer):
    pseudonym = serializers.CharField()
    can_reply = serializers.BooleanField()
    opted_out = serializers.BooleanField()
    blocked = serializers.BooleanField()


class RevealSerializer(serializers.Serializer):
    reason = serializers.CharField(min_length=3, max_length=300, help_text="It goes into the audit log.")


class PhoneNumberSerializer(serializers.Serializer):
    number = serializers.CharField(max_length=MAX_FIELD_LENGTH)


class BarSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    user = IdField(source="user_id")
    username = serializers.CharField(source="user", read_only=True)


class BlockSerializer(serializers.Serializer):
    overwrite = serializers.BooleanField(default=False, help_text="Withdraw their messages' referrals.")


class RedactionSerializer(serializers.Serializer):
    passage = serializers.CharField(max_length=MAX_TEXT_LENGTH, help_text="As you see it in the text.")


class AttachmentChoiceSerializer(serializers.Serializer):
    attachment = serializers.IntegerField(min_value=1, max_value=MAX_ATTACHMENTS, help_text="Its number.")


class ErasedSerializer(serializers.Serializer):
    messages = serializers.IntegerField(help_text="Of those that you may see. Any others go too.")


class ErasureSerializer(ErasedSerializer):
    read_as = serializers.CharField(help_text="How the number was read. Empty if none was given.")
    matched = serializers.BooleanField(help_text="False too for someone of whom you may see nothing.")
    done = serializers.BooleanField(help_text="False while a worker has to finish it.")
    summary = serializers.CharField()


class ReadingsSerializer(serializers.Serializer):
    read_as = serializers.CharField(help_text="If there are several readings, commas are between them.")


class ExpiredSerializer(ErasedSerializer):
    audit_events = serializers.IntegerField(help_text="Of those that you may read.")


class WaitingRunSerializer(ExpiredSerializer):
    day = serializers.DateField(allow_null=True, help_text="By the server's clock. Null if no run waits.")
    last_run_on = serializers.DateField(allow_null=True)


class RunDaySerializer(serializers.Serializer):
    day = serializers.DateField(help_text="That of the waiting run.")


class RetentionSerializer(serializers.Serializer):
    message_days = DaysField(help_text="Null keeps them for ever.")
    restricted_days = DaysField(help_text="Null keeps them as long as other messages.")
    audit_days = DaysField(help_text="Null keeps the log for ever.")
    keeps_open_cases = serializers.BooleanField(default=True)


@endpoint(Can.READ, gives=SenderDetailsSerializer)
def show_sender(request: ApiRequest, pk: int) -> Sender:
    """The sender of a message, without the number."""
    return senders.sender_of(visible_message(request.user, pk))


@endpoint(Can.READ, takes=RevealSerializer, gives=PhoneNumberSerializer)
def reveal_number(request: ApiRequest, data: Data, pk: int) -> dict[str, str]:
    """The sender's number. It takes the permission to see numbers, and is logged with the reason."""
    return {"number": senders.reveal_number(request.user, visible_message(request.user, pk), data["reason"])}


@endpoint(Can.DECIDE, takes=ContactRuleSerializer)
def set_contact_rule(request: ApiRequest, data: Data, pk: int) -> None:
    """Say how the sender may be reached. Relaxing it takes a supervisor, or staff cleared for the case."""
    senders.set_contact_rule(request.user, visible_message(request.user, pk), data["contact_rule"])


@endpoint(Can.DECIDE, takes=BlockSerializer)
def block_sender(request: ApiRequest, data: Data, pk: int) -> None:
    """Set the sender's waiting and future messages aside as spam. None is deleted."""
    senders.set_blocked(
        request.user, visible_message(request.user, pk), blocked=True, overwrite=data["overwrite"]
    )


@endpoint(Can.DECIDE)
def unblock_sender(request: ApiRequest, pk: int) -> None:
    """Bring back what the block set aside."""
    senders.set_blocked(request.user, visible_message(request.user, pk), blocked=False)


@endpoint(Can.DECIDE, gives=BarSerializer, many=True)
def list_bars(request: ApiRequest, pk: int) -> list[Bar]:
    """Who is barred from this message and its sender."""
    message = visible_message(request.user, pk)
    if not senders.is_in_charge(request.user, message) and (
        former := bars.former_bars(request.user, message)
    ):
        return former
    bars.require_charge(request.user, message)
    return list(bars.bars_on(request.user, message))


@endpoint(Can.DECIDE, takes=BarSerializer, gives=BarSerializer)
def add_bar(request: ApiRequest, data: Data, pk: int) -> Bar:
    """Hide this message, and all that its sender writes, from one member of staff."""
    return bars.bar(request.user, visible_message(request.user, pk), data["user_id"])


@endpoint(Can.DECIDE)
def lift_bar(request: ApiRequest, pk: int) -> None:
    """Lift a bar."""
    bars.lift_bar(request.user, get_object_or_404(bars.known_bars(request.user, Bar.objects.filter(pk=pk))))


@endpoint(Can.SUPERVISE, takes=RedactionSerializer)
def redact(request: ApiRequest, data: Data, pk: int) -> None:
    """Black out a passage for good, in the text, its translation, notes, replies and referrals."""
    redaction.redact(request.user, visible_message(request.user, pk), data["passage"])


@endpoint(Can.SUPERVISE, takes=AttachmentChoiceSerializer)
def remove_attachment(request: ApiRequest, data: Data, pk: int) -> None:
    """Remove a file or a position for good. You must be allowed to open it."""
    message = visible_message(request.user, pk)
    redaction.remove_attachment(
        request.user, message, openable(request.user, message, data["attachment"]).number
    )


@endpoint(Can.ADMINISTER, gives=ErasureSerializer)
def erase_sender_of_message(request: ApiRequest, pk: int) -> erasure.Result:
    """Erase the sender of this message from everything, for good."""
    return erasure.erase_sender_of(request.user, visible_message(request.user, pk))


@endpoint(Can.ADMINISTER, takes=PhoneNumberSerializer, gives=ErasureSerializer)
def erase_number(request: ApiRequest, data: Data) -> erasure.Result:
    """Erase whoever has this number from everything, for good."""
    return erasure.erase_number(request.user, data["number"])


@endpoint(Can.ADMINISTER, takes=PhoneNumberSerializer, gives=ReadingsSerializer)
def preview_erasure(request: ApiRequest, data: Data) -> dict[str, str]:
    """The ways in which this number can be read. Nobody is looked up, and nothing changes."""
    return {"read_as": ", ".join(matching.readings(data["number"]))}


@endpoint(Can.ADMINISTER, gives=RetentionSerializer)
def show_retention(request: ApiRequest) -> Retention:
    """The retention periods, in days."""
    return Retention.load()


@endpoint(Can.ADMINISTER, takes=RetentionSerializer, gives=RetentionSerializer)
def set_retention(request: ApiRequest, data: Data) -> Retention:
    """Replace the periods. What is older is then erased, for good."""
    return retention.set_retention(request.user, **data)


@endpoint(Can.ADMINISTER, takes=RetentionSerializer, gives=ExpiredSerializer)
def preview_retention(request: ApiRequest, data: Data) -> dict[str, int]:
    """How much these periods would erase now. Nothing changes."""
    return retention.preview(request.user, Retention(**data), retention.today())


@endpoint(Can.ADMINISTER, gives=WaitingRunSerializer)
def show_waiting_run(request: ApiRequest) -> Data:
    """The run of retention that waits for an admin because it is unusually large."""
    return retention.waiting_run_for(request.user)


@endpoint(Can.ADMINISTER, takes=RunDaySerializer)
def confirm_run(request: ApiRequest, data: Data) -> None:
    """Let the waiting run go ahead, for good."""
    retention.confirm_run(request.user, data["day"])
