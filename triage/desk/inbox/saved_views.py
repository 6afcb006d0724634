"""Filters that a person keeps under a name."""

from django.db.models import QuerySet
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from lexicons.errors import InputError
from triage.accounts.requests import ApiRequest
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox.models import SavedView
from triage.desk.inbox.queries import parse_filters

MOST_VIEWS = 50


class SavedViewSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=60)
    query = serializers.CharField(max_length=2000, allow_blank=True, help_text="As in the inbox's URL.")


@endpoint(Can.READ, gives=SavedViewSerializer, many=True)
def list_views(request: ApiRequest) -> QuerySet[SavedView]:
    """Your saved views."""
    return request.user.saved_views.all()


@endpoint(Can.READ, takes=SavedViewSerializer, gives=SavedViewSerializer)
def save_view(request: ApiRequest, data: Data) -> SavedView:
    """Save a view, replacing yours of the same name."""
    query = QueryDict(data["query"])
    parse_filters(query)
    if request.user.saved_views.exclude(name=data["name"]).count() >= MOST_VIEWS:
        raise InputError(_("You can keep at most %d views.") % MOST_VIEWS)
    return request.user.saved_views.update_or_create(
        name=data["name"], defaults={"query": query.urlencode()}
    )[0]


@endpoint(Can.READ)
def remove_view(request: ApiRequest, pk: int) -> None:
    """Remove one of your saved views."""
    get_object_or_404(request.user.saved_views, pk=pk).delete()
