"""A count of null is hidden: it could give a person away. Each `url` lists its messages."""

from dataclasses import asdict
from functools import partial

from django.http import StreamingHttpResponse
from rest_framework import serializers

from triage.accounts.requests import ApiRequest
from triage.analysis.insights.breakdowns import Line, Lines, counts_for
from triage.analysis.insights.downloads import CHARTS
from triage.analysis.insights.figures import Figures, InsightScopeSerializer, figures_for
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox.queries import FilterSerializer, filters_of
from triage.detection.places.api import PlaceSerializer
from triage.setup.files.exports import download

CountField = partial(serializers.IntegerField, allow_null=True)
CategoryField = partial(serializers.CharField, source="category.slug")


class CountsSerializer(serializers.Serializer):
    confirmed = CountField(help_text="Accepted by staff, in the category or in one under it.")
    keyword_matches = CountField(help_text="Those, and what its queue suggests. It is not an estimate.")
    estimate = CountField(help_text="Null until enough sampled messages of the group have been read.")
    low = CountField(help_text="The bottom of the 90% interval.")
    high = CountField(help_text="The top of the 90% interval.")


class CountLineSerializer(CountsSerializer):
    category = serializers.CharField()
    group = serializers.CharField(allow_null=True, help_text="With `by`: a p-code, a Monday or a value.")
    group_name = serializers.CharField(allow_null=True)

    def to_representation(self, instance: Line) -> Data:
        names = {"category": instance.category.slug, "group": instance.group, "group_name": instance.label}
        return names | asdict(instance.counts)


class CountsQuerySerializer(FilterSerializer):
    by = serializers.CharField(
        default="", max_length=80, help_text="`week`, `place`, a level of places such as `2`, or a field."
    )


class ChartSerializer(InsightScopeSerializer):
    chart = serializers.ChoiceField(list(CHARTS), default="categories")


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
    counts = CountsSerializer()


class PlaceFigureSerializer(FigureSerializer):
    place = PlaceSerializer()
    name = serializers.CharField(
        help_text="It says so if the row is for what no smaller place has. Then `url` is empty."
    )
    counts = CountsSerializer(allow_null=True, help_text="If a category is chosen.")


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
    basis = serializers.CharField(
        source="scope.basis", help_text="likely: keyword matches. accepted: confirmed."
    )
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


@endpoint(Can.READ, takes=CountsQuerySerializer, gives=CountLineSerializer, many=True)
def list_counts(request: ApiRequest, data: Data) -> Lines | list[Line]:
    """How many messages are in each category, over all time unless filtered."""
    return counts_for(request.user, filters_of(data), data["by"])


@endpoint(Can.READ, takes=ChartSerializer)
def download_chart(request: ApiRequest, data: Data) -> StreamingHttpResponse:
    """The numbers of one chart of the Insights page, as CSV."""
    figures = figures_for(request.user, data)
    header, rows = CHARTS[data["chart"]](figures)
    return download(data["chart"], "csv", header, iter(list(rows)))
