"""Staff set the fields of a message or of its sender."""

from rest_framework import serializers

from triage.accounts.requests import ApiRequest
from triage.categories.matrix.ledger import changing
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox.conflicts import check_fresh
from triage.desk.inbox.models import Event
from triage.desk.inbox.serializers import WriteSerializer, terms_of
from triage.desk.inbox.timeline import record
from triage.fields.serializers import ValuesField, WrittenValuesField
from triage.fields.storing import set_values
from triage.fields.values import values_of


class SetFieldsSerializer(WriteSerializer):
    fields = WrittenValuesField()  # type: ignore[assignment]


class FieldValuesSerializer(serializers.Serializer):
    fields = ValuesField()  # type: ignore[assignment]


@endpoint(Can.DECIDE, takes=SetFieldsSerializer, gives=FieldValuesSerializer)
def set_fields(request: ApiRequest, data: Data, pk: int) -> Data:
    """Set fields of this message or of its sender. The others stay as they are."""
    with changing():
        replaced = set_values(request.user, pk, data["fields"])
        if any(replaced.values()):  # To fill an empty field takes nothing from a colleague.
            check_fresh(request.user, terms_of(data, [pk]), Event.Kind.FIELD)
        if replaced:
            # Viewers read the timeline, so the line names neither the field nor its value.
            record(request.user, [pk], Event.Kind.FIELD)
    return {"fields": values_of(request.user, [pk])[pk]}
