"""A count of null is hidden: it is under five, in a restricted category. Each `url` lists its messages."""

from functools import partial

from rest_framework import serializers

from triage.accounts.requests import ApiRequest
from triage.analysis.insights.figures import Figures, InsightScopeSerializer, figures_for
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.detection.places.api import PlaceSerializer

CountField = partial(serializers.IntegerField, allow_null=True)
CategoryField = partial(serializers.CharField, source="category.slug")


class FigureSerializer(serializers.Serializer):
    count = CountField()
    url = serializers.CharField()


class PeriodFigureSerializer(FigureSerializer):
    since = serializers.DateField()
    until = serializers.DateField()


class TotalFigureSerializer(FigureSerializer):
    before = CountField(help_text="The count in the equally long period just before.")


class CategoryFigureSerializer(TotalFigureSerializer):
    category = CategoryField()
    series = serializers.ListField(child=CountField())


class PlaceFigureSerializer(FigureSerializer):
    place = PlaceSerializer()


class SpikeSerializer(PeriodFigureSerializer):
    category = CategoryField()
    place = PlaceSerializer(allow_null=True)
    expected = serializers.FloatField()


class RisingWordSerializer(FigureSerializer):
    word = serializers.CharField()
    rise = serializers.FloatField(allow_null=True)


class BacklogFigureSerializer(FigureSerializer):
    category = CategoryField()
    oldest = serializers.DateTimeField(allow_null=True)


class ResponseTimeSerializer(FigureSerializer):
    kind = serializers.CharField()
    median_seconds = serializers.IntegerField()
    nine_in_ten_seconds = serializers.IntegerField()


class InsightsSerializer(serializers.Serializer):
    since = serializers.DateField(source="scope.since")
    until = serializers.DateField(source="scope.until")
    basis = serializers.CharField(source="scope.basis", help_text="likely: estimates. accepted: verdicts.")
    total = TotalFigureSerializer()
    urgent = CountField()
    placed = CountField()
    periods = PeriodFigureSerializer(many=True)
    categories = CategoryFigureSerializer(many=True)
    places = PlaceFigureSerializer(many=True)
    spikes = SpikeSerializer(many=True)
    rising_words = RisingWordSerializer(many=True)
    backlog = BacklogFigureSerializer(many=True)
    response_times = ResponseTimeSerializer(many=True)


@endpoint(Can.READ, takes=InsightScopeSerializer, gives=InsightsSerializer)
def show_insights(request: ApiRequest, data: Data) -> Figures:
    """Every figure of the Insights page. A null count is under five, in a restricted category."""
    return figures_for(request.user, data)


@endpoint(Can.READ, takes=InsightScopeSerializer, gives=InsightsSerializer)
def show_situation_report(request: ApiRequest, data: Data) -> Figures:
    """The same figures without restricted messages, unless their category is asked for."""
    return figures_for(request.user, data, to_share=True)
