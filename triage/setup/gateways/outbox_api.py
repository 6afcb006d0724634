from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest import outbox
from ingest.models import Outgoing
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.accounts.requests import ApiRequest
from triage.core.abilities import Can
from triage.core.api import Data, IdField, LimitSerializer, Listing, endpoint
from triage.setup.gateways.outbox import (
    ATTENTION,
    cancellable_texts,
    count_texts,
    describe,
    listed_texts,
    visible_texts,
)


class OutboxQuerySerializer(LimitSerializer):
    state = serializers.ChoiceField([ATTENTION, *Outgoing.State.values], default="", allow_blank=True)
    cursor = IdField(required=False)


class OutboxTextSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="outgoing.pk")
    state = serializers.CharField(source="outgoing.state")
    reason = serializers.CharField()
    gateway_status = serializers.CharField(source="outgoing.gateway_status")
    needs_attention = serializers.BooleanField(source="outgoing.needs_attention")
    purpose = serializers.CharField(source="outgoing.purpose")
    segments = serializers.IntegerField(source="outgoing.segments")
    gateway = serializers.CharField(source="outgoing.gateway.name")
    in_reply_to = serializers.IntegerField(source="outgoing.in_reply_to_id", allow_null=True)
    created_at = serializers.DateTimeField(source="outgoing.created_at")
    author = serializers.CharField(allow_null=True)
    recipient = serializers.CharField(allow_null=True, help_text="A pseudonym.")
    text = serializers.CharField(allow_null=True)


class OutboxCountsSerializer(serializers.Serializer):
    counts = serializers.DictField(child=serializers.IntegerField())


class OutboxChoiceSerializer(serializers.Serializer):
    id = IdField(required=False)
    all = serializers.BooleanField(default=False, help_text="Instead of `id`: all to which it applies.")


class OutboxChangedSerializer(serializers.Serializer):
    changed = serializers.IntegerField()


def outbox_page(user: User, query: Data) -> Listing:
    texts, limit = listed_texts(user, query["state"]), query["limit"]
    found = list(texts.filter(pk__lt=query.get("cursor", 2**62))[: limit + 1])
    return Listing(describe(user, found[:limit]), str(found[limit - 1].pk) if len(found) > limit else None)


@endpoint(Can.DECIDE, takes=OutboxQuerySerializer, gives=OutboxTextSerializer, many=True)
def list_texts(request: ApiRequest, data: Data) -> Listing:
    """Your texts of the last week, or everyone's if you supervise."""
    return outbox_page(request.user, data)


@endpoint(Can.DECIDE, gives=OutboxCountsSerializer)
def count_by_state(request: ApiRequest) -> Data:
    return {"counts": count_texts(request.user)}


@endpoint(Can.DECIDE)
def resend_text(request: ApiRequest, pk: int) -> None:
    """Send again a text that failed, expired or is unknown. An unknown one may then arrive twice."""
    outgoing = get_object_or_404(visible_texts(request.user), pk=pk)
    outbox.resend(outgoing)
    audit(request.user, "text sent again", str(pk), outgoing.in_reply_to_id)


@endpoint(Can.DECIDE, takes=OutboxChoiceSerializer, gives=OutboxChangedSerializer)
def cancel_texts(request: ApiRequest, data: Data) -> dict[str, int]:
    """Withdraw texts that are still queued. `all` also stops bulk texts that you do not see, uncounted."""
    changed = outbox.cancel(_chosen(request.user, data))
    if "id" in data and not changed:
        raise InputError(_("Only a text that is still queued can be cancelled."))
    if "id" not in data:
        outbox.cancel(cancellable_texts(request.user))
    audit(request.user, "texts cancelled", str(changed))
    return {"changed": changed}


@endpoint(Can.DECIDE, takes=OutboxChoiceSerializer, gives=OutboxChangedSerializer)
def dismiss_texts(request: ApiRequest, data: Data) -> dict[str, int]:
    """Say that texts which went wrong need no more attention."""
    return {"changed": _chosen(request.user, data).filter(needs_attention=True).update(needs_attention=False)}


def _chosen(user: User, data: Data) -> QuerySet[Outgoing]:
    if "id" not in data and not data["all"]:
        raise InputError(_("Give id, or all."))
    return visible_texts(user).filter(pk=data["id"]) if "id" in data else visible_texts(user)
