"""Endpoints that list and show messages."""

import numpy as np
from rest_framework import serializers

from ingest.models import Message
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import visible_message
from triage.core.abilities import Can
from triage.core.api import Data, LimitSerializer, Listing, endpoint
from triage.desk.inbox.counts import SidebarItem, counted_sidebar_items
from triage.desk.inbox.details import category_statuses, message_details
from triage.desk.inbox.filters import Lane
from triage.desk.inbox.groups import Group, similar_groups
from triage.desk.inbox.queries import FilterSerializer, filters_of
from triage.desk.inbox.selection import Selection
from triage.desk.inbox.serializers import (
    CountSerializer,
    DossierSerializer,
    QueuedMessageSerializer,
    RankedMessageSerializer,
)
from triage.fields.values import values_of


class ListingSerializer(FilterSerializer, LimitSerializer):
    cursor = serializers.CharField(required=False, max_length=40)


class ShelfSerializer(serializers.Serializer):
    name = serializers.CharField()
    category = serializers.CharField(source="category.slug", allow_null=True)
    lane = serializers.CharField()
    depth = serializers.IntegerField(help_text="How many of the listed categories are above it in the tree.")
    to_read = serializers.IntegerField()
    to_do = serializers.IntegerField(allow_null=True)


class GroupSerializer(serializers.Serializer):
    words = serializers.ListField(child=serializers.CharField())
    ids = serializers.ListField(child=serializers.IntegerField())


def _listing(request: ApiRequest, data: Data) -> Listing:
    found, cursor = Selection(request.user, filters_of(data), data.get("cursor", "")).page(data["limit"])
    categories = category_statuses(request.user, [item.message.pk for item in found])
    values = values_of(request.user, categories)
    for item in found:
        ranking = {"score": item.score, "keyword_match": item.keyword_match, "suggestions": item.suggestions}
        vars(item.message).update(
            ranking, categories=categories[item.message.pk], fields=values[item.message.pk]
        )
    return Listing([item.message for item in found], cursor)


@endpoint(Can.READ, takes=ListingSerializer, gives=RankedMessageSerializer, many=True)
def list_messages(request: ApiRequest, data: Data) -> Listing:
    """Messages that the user may see, newest first. Someone limited to categories searches within those."""
    return _listing(request, data)


@endpoint(Can.READ, takes=ListingSerializer, gives=RankedMessageSerializer, many=True)
def list_queue(request: ApiRequest, data: Data, slug: str) -> Listing:
    """Every open message without a verdict in the category: keyword matches first, then by score."""
    return _listing(request, data | {"category": slug})


@endpoint(Can.READ, takes=ListingSerializer, gives=QueuedMessageSerializer, many=True)
def list_shared_queue(request: ApiRequest, data: Data) -> Listing:
    """Each open message once, while it is unread in any of the user's categories: keyword matches first."""
    return _listing(request, data | {"lane": Lane.ALL})


@endpoint(Can.READ, takes=FilterSerializer, gives=CountSerializer)
def count_messages(request: ApiRequest, data: Data) -> dict[str, int]:
    """How many messages the same filters would list."""
    return {"count": int(np.count_nonzero(Selection(request.user, filters_of(data)).mask))}


@endpoint(Can.READ, takes=FilterSerializer, gives=GroupSerializer, many=True)
def list_groups(request: ApiRequest, data: Data) -> list[Group]:
    """Groups of similar messages among the newest 2,000 that the filters give."""
    return similar_groups(Selection(request.user, filters_of(data)))


@endpoint(Can.READ, gives=DossierSerializer)
def show_message(request: ApiRequest, pk: int) -> Message:
    """One message, with its verdicts, outcomes and timeline."""
    message = visible_message(request.user, pk)
    vars(message).update(message_details(request.user, message), fields=values_of(request.user, [pk])[pk])
    return message


@endpoint(Can.READ, gives=ShelfSerializer, many=True)
def list_shelves(request: ApiRequest) -> list[SidebarItem]:
    """The user's lanes and queues, with how much waits in each."""
    return counted_sidebar_items(request.user)
