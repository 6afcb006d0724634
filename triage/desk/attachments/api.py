from django.db.models import QuerySet
from django.http import HttpResponse
from rest_framework import serializers

from ingest.models import Attachment, Message
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import audit_held, visible_message
from triage.core.abilities import Can
from triage.core.api import endpoint
from triage.core.errors import ConflictError
from triage.desk.attachments.access import Shown, attachments_for, openable, set_released, waiting_for
from triage.desk.attachments.serving import response_for
from triage.desk.inbox.serializers import MaskedField, MessageSerializer


class AttachmentSerializer(serializers.Serializer):
    number = serializers.IntegerField(source="attachment.number")
    kind = serializers.CharField(source="attachment.kind")
    state = serializers.CharField(source="attachment.state")
    problem = serializers.CharField(source="attachment.problem", help_text="Why it has not been fetched.")
    content_type = serializers.CharField(source="attachment.content_type")
    size = serializers.IntegerField(source="attachment.size", help_text="In bytes.")
    released = serializers.BooleanField(source="attachment.released")
    locked = serializers.BooleanField(
        source="is_locked", help_text="You may not open it until it is released."
    )
    latitude = serializers.FloatField(source="position.latitude", allow_null=True)
    longitude = serializers.FloatField(source="position.longitude", allow_null=True)
    address = MaskedField(source="position.label", allow_null=True, help_text="As the sender's app gave it.")


@endpoint(Can.READ, gives=AttachmentSerializer, many=True)
def list_attachments(request: ApiRequest, pk: int) -> list[Shown]:
    """The files and positions that came with a message."""
    message = visible_message(request.user, pk)
    audit_held(request.user, [pk])
    return attachments_for(request.user, message)


@endpoint(Can.READ)
def open_attachment(request: ApiRequest, pk: int, number: int) -> HttpResponse:
    """The file, or a position as a GeoJSON point. The answer is 409 if we do not have it."""
    attachment = openable(request.user, visible_message(request.user, pk), number)
    if attachment.state != Attachment.State.READY:
        raise ConflictError(attachment.get_state_display())
    audit_held(request.user, [pk])
    return response_for(attachment, request.headers.get("Range", ""))


@endpoint(Can.READ, gives=MessageSerializer, many=True)
def list_waiting(request: ApiRequest) -> QuerySet[Message]:
    """The messages whose attachments wait to be released. It is empty unless you are cleared."""
    return waiting_for(request.user)


@endpoint(Can.DECIDE)
def release(request: ApiRequest, pk: int) -> None:
    """Let everyone who can see the message open its attachments."""
    set_released(request.user, visible_message(request.user, pk), released=True)


@endpoint(Can.DECIDE)
def withhold(request: ApiRequest, pk: int) -> None:
    """Take a release back."""
    set_released(request.user, visible_message(request.user, pk), released=False)
