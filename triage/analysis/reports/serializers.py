from rest_framework import serializers

from triage.analysis.insights.api import CountField, CountsSerializer
from triage.analysis.reports.commentary import LONGEST_TEXT
from triage.analysis.reports.figures import Basis
from triage.analysis.reports.models import Section
from triage.analysis.reports.quotes import LONGEST_WORDING
from triage.core.api import IdField
from triage.fields.serializers import CommaListField
from triage.setup.files.exports import FORMATS


class ReportChoicesSerializer(serializers.Serializer):
    since = serializers.DateField(required=False, help_text="By default, the week of the newest message.")
    until = serializers.DateField(required=False)
    basis = serializers.ChoiceField(
        Basis.choices,
        default=Basis.CONFIRMED.value,
        help_text="What the tables by district, sex and age count.",
    )


class VersionedSerializer(serializers.Serializer):
    version = serializers.IntegerField(
        required=False, min_value=0, help_text="The version that you saw. If it is stale, the answer is 409."
    )
    overwrite = serializers.BooleanField(default=False, help_text="Go ahead in spite of what a 409 said.")


class ReportTextSerializer(VersionedSerializer):
    since = serializers.DateField()
    until = serializers.DateField()
    section = serializers.ChoiceField(Section.choices)
    text = serializers.CharField(allow_blank=True, max_length=LONGEST_TEXT)


class SavedTextSerializer(serializers.Serializer):
    text = serializers.CharField()
    version = serializers.IntegerField()


class QuoteWordingSerializer(VersionedSerializer):
    wording = serializers.CharField(max_length=LONGEST_WORDING)


class QuoteFilterSerializer(serializers.Serializer):
    cleared = serializers.BooleanField(allow_null=True, default=None)


class QuoteSerializer(serializers.Serializer):
    message = serializers.IntegerField(source="message_id")
    starred_by = serializers.CharField()
    cleared_by = serializers.CharField(allow_null=True)
    wording = serializers.CharField(help_text="Empty until it is cleared.")
    version = serializers.IntegerField()


class ReportLineSerializer(serializers.Serializer):
    category = serializers.CharField()
    name = serializers.CharField()


class ReportCategorySerializer(ReportLineSerializer, CountsSerializer):
    pass


class ReportResponseSerializer(ReportLineSerializer):
    answered = serializers.IntegerField()
    referred = serializers.IntegerField()
    resolved = serializers.IntegerField()


class BreakdownRowSerializer(ReportLineSerializer):
    counts = serializers.ListField(
        child=serializers.DictField(child=serializers.IntegerField(), allow_null=True)
    )


class ReportBreakdownSerializer(serializers.Serializer):
    by = serializers.CharField()
    groups = serializers.ListField(child=serializers.CharField(), help_text="An empty one is the rest.")
    people = serializers.ListField(child=CountField(), help_text="A null count is hidden.")
    messages = serializers.ListField(child=CountField())
    rows = BreakdownRowSerializer(many=True)


class ReportPollChoiceSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="An empty one is for those who made no choice.")
    people = CountField()


class ReportPollBreakdownSerializer(serializers.Serializer):
    by = serializers.CharField()
    is_by_place = serializers.BooleanField()
    groups = serializers.ListField(child=serializers.CharField(), help_text="An empty one is the rest.")
    people = serializers.ListField(child=CountField(), help_text="A null count is hidden.")
    response_rates = serializers.ListField(child=serializers.FloatField(allow_null=True))
    rows = serializers.ListField(child=serializers.ListField(child=CountField()), help_text="By choice.")


class ReportPollSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    question = serializers.CharField()
    opens_at = serializers.CharField()
    closes_at = serializers.CharField()
    asked = serializers.IntegerField(allow_null=True)
    people = serializers.IntegerField()
    response_rate = serializers.FloatField(allow_null=True)
    unsettled = serializers.IntegerField()
    choices = ReportPollChoiceSerializer(many=True)
    breakdowns = ReportPollBreakdownSerializer(many=True)


class ReportFiguresSerializer(serializers.Serializer):
    people = serializers.IntegerField()
    messages = serializers.IntegerField()
    answered = serializers.IntegerField()
    referred = serializers.IntegerField()
    resolved = serializers.IntegerField()
    categories = ReportCategorySerializer(many=True)
    basis = serializers.CharField()
    breakdowns = ReportBreakdownSerializer(many=True)
    responses = ReportResponseSerializer(many=True)
    polls = ReportPollSerializer(many=True, default=list)


class WeeklyReportSerializer(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True, help_text="Of a saved edition.")
    since = serializers.DateField(source="period.since")
    until = serializers.DateField(source="period.until")
    made_at = serializers.DateTimeField()
    figures = ReportFiguresSerializer()
    texts = serializers.DictField(child=serializers.CharField())
    versions = serializers.DictField(child=serializers.IntegerField(), allow_null=True)
    quotes = serializers.ListField(child=serializers.CharField(), source="wordings")


class EditionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    since = serializers.DateField()
    until = serializers.DateField()
    made_at = serializers.DateTimeField()
    user = serializers.CharField()


class TidyRequestSerializer(serializers.Serializer):
    since = serializers.DateField(required=False, help_text="The first day on which a message was received.")
    until = serializers.DateField(required=False)
    place = IdField(required=False)
    format = serializers.ChoiceField(list(FORMATS), default="csv")
    texts = serializers.BooleanField(default=False, help_text="Add the texts of messages and replies.")
    restricted = serializers.BooleanField(default=False, help_text="Add what you are cleared to see.")
    fields = CommaListField(  # type: ignore[assignment]
        child=serializers.CharField(), default=list, help_text="The fields to add as columns, by name."
    )
