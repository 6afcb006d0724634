from django.shortcuts import get_object_or_404

from triage.accounts.requests import ApiRequest
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.fields import catalogue
from triage.fields.models import Field, all_fields
from triage.fields.serializers import FieldChangeSerializer, FieldSerializer


@endpoint(Can.READ, gives=FieldSerializer, many=True)
def list_fields(request: ApiRequest) -> list[Field]:
    """The fields that messages and people can have."""
    return all_fields()


@endpoint(Can.ADMINISTER, takes=FieldSerializer, gives=FieldSerializer)
def add_field(request: ApiRequest, data: Data) -> Field:
    """Define a field. The name of a ready-made one, alone, brings that one back."""
    return catalogue.add_field(request.user, **data)


@endpoint(Can.ADMINISTER, takes=FieldChangeSerializer, gives=FieldSerializer)
def change_field(request: ApiRequest, data: Data, field: str) -> Field:
    """Stored values follow the new choices or bands. Those that fit none are unknown until one fits again."""
    return catalogue.change_field(request.user, field, **data)


@endpoint(Can.ADMINISTER)
def remove_field(request: ApiRequest, field: str) -> None:
    """Remove a field, and delete all its values for good."""
    catalogue.remove_field(request.user, get_object_or_404(Field, slug=field))
