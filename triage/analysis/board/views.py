from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from rest_framework import serializers

from triage.accounts.models import User
from triage.accounts.requests import ApiRequest, PageRequest
from triage.analysis.board.figures import by_owner, by_partner
from triage.core.abilities import Can
from triage.core.api import Data, endpoint, validated
from triage.core.pages import page

PERIODS = (7, 30, 90)


class BoardPeriodSerializer(serializers.Serializer):
    days = serializers.IntegerField(min_value=1, max_value=366, default=30)


class BoardLineSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()
    open = serializers.IntegerField(help_text="Now.")
    overdue = serializers.IntegerField(help_text="Now.")
    replied = serializers.IntegerField(help_text="Those that had their first reply in the period.")
    resolved = serializers.IntegerField(help_text="In the period.")
    first_reply_seconds = serializers.IntegerField(allow_null=True, help_text="The median.")


class BoardSerializer(serializers.Serializer):
    days = serializers.IntegerField()
    owners = BoardLineSerializer(many=True)
    partners = BoardLineSerializer(many=True)


def _board(user: User, days: int) -> Data:
    since = timezone.now() - timedelta(days=days)
    return {"days": days, "owners": by_owner(user, since), "partners": by_partner(user, since)}


@page(Can.SUPERVISE)
def board(request: PageRequest) -> HttpResponse:
    days = validated(BoardPeriodSerializer, request.GET)["days"]
    return render(request, "board/board.html", _board(request.user, days) | {"periods": PERIODS})


@endpoint(Can.SUPERVISE, takes=BoardPeriodSerializer, gives=BoardSerializer)
def show_board(request: ApiRequest, data: Data) -> Data:
    """Open, overdue, replied and resolved cases, and the time to a first reply, by owner and by partner."""
    return _board(request.user, data["days"])
