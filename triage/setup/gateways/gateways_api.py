from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest import gateways
from ingest.adapters.registry import ADAPTERS, adapter_for
from ingest.models import Gateway
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.requests import ApiRequest
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.setup.gateways.details import details_of

MAX_SEGMENTS_SETTING = 10_000_000


class GatewayStepSerializer(serializers.Serializer):
    step = serializers.CharField()
    paste = serializers.CharField()


class GatewayOptionSerializer(serializers.Serializer):
    name = serializers.CharField()
    value = serializers.CharField(allow_null=True, help_text="Null for a credential.")
    is_set = serializers.BooleanField()


class GatewayRefusalSerializer(serializers.Serializer):
    cause = serializers.CharField()
    count = serializers.IntegerField()
    last_at = serializers.DateTimeField()


class GatewaySerializer(serializers.Serializer):
    id = serializers.IntegerField(source="gateway.pk")
    name = serializers.CharField(source="gateway.name")
    kind = serializers.CharField(source="gateway.kind")
    country = serializers.CharField(source="gateway.country")
    enabled = serializers.BooleanField(source="gateway.enabled")
    is_default = serializers.BooleanField(source="gateway.is_default")
    per_minute = serializers.IntegerField(source="gateway.per_minute")
    daily_cap = serializers.IntegerField(source="gateway.daily_cap")
    alert_budget = serializers.IntegerField(source="gateway.alert_budget")
    url = serializers.CharField()
    secret = serializers.CharField(allow_null=True, help_text="Null if the gateway signs with it.")
    old_secrets_until = serializers.ListField(
        child=serializers.DateTimeField(), help_text="When each replaced secret stops working."
    )
    instructions = GatewayStepSerializer(many=True)
    options = GatewayOptionSerializer(many=True)
    can_send = serializers.BooleanField()
    catches_up = serializers.BooleanField(
        allow_null=True, help_text="Whether we fetch what its webhook missed. Null if its kind has no list."
    )
    spent_today = serializers.IntegerField(
        allow_null=True, help_text="Null unless you are cleared for every restricted category."
    )
    last_message_at = serializers.DateTimeField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField())
    refusals = GatewayRefusalSerializer(many=True)


class GatewayBasicsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    country = serializers.CharField(max_length=2, required=False, allow_blank=True)
    options = serializers.DictField(
        child=serializers.CharField(max_length=500, allow_blank=True),
        required=False,
        help_text="By name. An empty one is removed, but an empty credential stays as it is.",
    )


class NewGatewaySerializer(GatewayBasicsSerializer):
    kind = serializers.ChoiceField(list(ADAPTERS))
    secret = serializers.CharField(max_length=200, required=False, allow_blank=True)


class GatewayChangeSerializer(GatewayBasicsSerializer):
    enabled = serializers.BooleanField()
    is_default = serializers.BooleanField()
    per_minute = serializers.IntegerField(min_value=1, max_value=MAX_SEGMENTS_SETTING)
    daily_cap = serializers.IntegerField(min_value=0, max_value=MAX_SEGMENTS_SETTING)
    alert_budget = serializers.IntegerField(min_value=0, max_value=MAX_SEGMENTS_SETTING)


class GatewayRotationSerializer(serializers.Serializer):
    secret = serializers.CharField(max_length=200, default="", allow_blank=True)
    revoke_old = serializers.BooleanField(default=False, help_text="Otherwise it lasts another 24 hours.")


@endpoint(Can.ADMINISTER, gives=GatewaySerializer, many=True)
def list_gateways(request: ApiRequest) -> list[Data]:
    return [details_of(request.user, gateway) for gateway in Gateway.objects.order_by("name")]


@endpoint(Can.ADMINISTER, takes=NewGatewaySerializer, gives=GatewaySerializer)
def add_gateway(request: ApiRequest, data: Data) -> Data:
    """A gateway that signs its requests needs its `secret`. For any other, one is made."""
    unsaved = Gateway(kind=data["kind"])
    unsaved.options = {**ADAPTERS[data["kind"]].without_secret, **data.get("options", {})}
    _need_signing_secret(unsaved, data)
    gateway = gateways.add_gateway(**data)
    audit(request.user, "gateway added", gateway.name)
    return details_of(request.user, gateway)


@endpoint(Can.ADMINISTER, gives=GatewaySerializer)
def show_gateway(request: ApiRequest, pk: int) -> Data:
    return details_of(request.user, get_object_or_404(Gateway, pk=pk))


@endpoint(Can.ADMINISTER, takes=GatewayChangeSerializer, gives=GatewaySerializer)
def change_gateway(request: ApiRequest, data: Data, pk: int) -> Data:
    before = get_object_or_404(Gateway, pk=pk)
    given, old_options = data.pop("options", {}), adapter_for(before).options
    options = {name: value for name, value in given.items() if value or name not in _credentials(before)}
    gateway = gateways.change_gateway(before, options, **data)
    changed = [name for name in data if getattr(gateway, name) != getattr(before, name)]
    changed += [name for name in options if options[name] != old_options[name]]
    audit(request.user, "gateway changed", f"{gateway.name}: {', '.join(changed)}")
    return details_of(request.user, gateway)


@endpoint(Can.ADMINISTER)
def remove_gateway(request: ApiRequest, pk: int) -> None:
    """Only one that has carried nothing can be removed."""
    gateway = get_object_or_404(Gateway, pk=pk)
    with transaction.atomic():
        # Asked first, since Django would load every one of its messages to refuse.
        if gateway.messages.exists() or gateway.outgoing.exists():
            raise InputError(_("This gateway has carried messages. Switch it off instead."))
        gateway.delete()
    audit(request.user, "gateway removed", gateway.name)


@endpoint(Can.ADMINISTER, takes=GatewayRotationSerializer, gives=GatewaySerializer)
def rotate_secret(request: ApiRequest, data: Data, pk: int) -> Data:
    gateway = get_object_or_404(Gateway, pk=pk)
    _need_signing_secret(gateway, data)
    gateway = gateways.rotate_secret(gateway, data["secret"], keep_old=not data["revoke_old"])
    audit(request.user, "gateway secret rotated", gateway.name)
    return details_of(request.user, gateway)


@endpoint(Can.ADMINISTER)
def forget_credentials(request: ApiRequest, pk: int) -> None:
    gateway = get_object_or_404(Gateway, pk=pk)
    gateways.change_gateway(gateway, dict.fromkeys(_credentials(gateway), ""))
    audit(request.user, "gateway credentials removed", gateway.name)


def _credentials(gateway: Gateway) -> list[str]:
    return [option.name for option in ADAPTERS[gateway.kind].asks_for if option.secret]


def _need_signing_secret(gateway: Gateway, data: Data) -> None:
    adapter = adapter_for(gateway)
    if adapter.signs and not data.get("secret"):
        raise InputError(_("Copy this from the gateway: %s.") % adapter.signing_secret)
