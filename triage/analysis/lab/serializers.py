from functools import partial
from typing import Any

from rest_framework import serializers

from ingest.languages import message_languages
from lexicons.languages import language_codes
from ranking.lab.results import PARTS
from ranking.lab.scores import ORDERS
from ranking.lab.settings import EXTRACTORS, LEARNERS, MAX_PATTERN_LENGTH, MAX_PATTERNS, RANGES, Settings
from triage.analysis.lab.models import Experiment, Table
from triage.analysis.lab.tables import MAX_COLUMNS
from triage.categories.models import Strength
from triage.core.api import IdField
from triage.desk.inbox.serializers import MaskedField
from triage.setup.workbench.lists import parse_keywords

Optional = partial(serializers.CharField, max_length=200, allow_blank=True, default="")
Switch = partial(serializers.BooleanField, default=False)
FeatureId = partial(serializers.IntegerField, min_value=0, max_value=10**6)
Part = partial(serializers.ChoiceField, PARTS, default=PARTS[0])


class Counts(serializers.ListField):
    child = serializers.ListField(child=serializers.IntegerField())


class Interval(serializers.ListField):
    child = serializers.FloatField()


def _number(name: str) -> serializers.IntegerField:
    least, most = RANGES[name]
    return serializers.IntegerField(min_value=least, max_value=most, default=getattr(Settings, name))


class NewLabTableSerializer(serializers.Serializer):
    file = serializers.FileField()
    text_column = Optional(help_text="Its heading, if the reader cannot guess it.")
    sender_column = Optional()
    shared = Switch(help_text="Let other experts use it.")


class LabTableSerializer(serializers.ModelSerializer):
    name = MaskedField()
    user = serializers.CharField(source="user.username")

    class Meta:
        model = Table
        fields = ["id", "name", "user", "shared", "created_at", "columns", "size"]


class NewExperimentSerializer(serializers.Serializer):
    name = Optional(max_length=80)
    category = Optional(help_text="A slug. Give this or `table`.")
    table = IdField(required=False)
    label_column = Optional()
    look_for = Optional(help_text="Tell this one label from all the rest.")

    extractors = serializers.ListField(
        child=serializers.ChoiceField(EXTRACTORS, allow_blank=True),
        max_length=len(EXTRACTORS) + 1,
        default=list(Settings.extractors),
    )
    counts = Switch()
    punctuation = Switch()
    stem = Switch()
    skip_stop_words = Switch()
    shortest_characters = _number("shortest_characters")
    longest_characters = _number("longest_characters")
    stretchy_words = _number("stretchy_words")
    stretchy_gap = _number("stretchy_gap")
    patterns = Optional(
        max_length=MAX_PATTERNS * (MAX_PATTERN_LENGTH + 2),
        trim_whitespace=False,
        help_text="One on each line.",
    )
    columns = serializers.ListField(
        child=serializers.CharField(max_length=200), max_length=MAX_COLUMNS, default=list
    )
    min_messages = _number("min_messages")
    best_features = _number("best_features")
    learner = serializers.ChoiceField(LEARNERS, default=Settings.learner)
    keywords = Optional(max_length=50_000, help_text="For `pooled`. By default, the category's own.")
    folds = _number("folds")
    development = _number("development")
    test = _number("test")
    seed = _number("seed")
    languages = Optional(help_text="ISO 639 codes with commas between. By default, the deployment's.")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        return data | {
            # A form sends an empty one too, so that ticking none differs from saying nothing.
            "extractors": [name for name in EXTRACTORS if name in data["extractors"]],
            "patterns": list(dict.fromkeys(filter(str.strip, data["patterns"].splitlines()))),
            "columns": list(dict.fromkeys(data["columns"])),
            "keywords": [keyword.text for keyword in parse_keywords(data["keywords"], Strength.STRONG, "")],
            "languages": language_codes(data["languages"] or message_languages()),
        }


class ExperimentSerializer(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username")
    category = serializers.CharField(source="category.slug", allow_null=True)
    progress = serializers.CharField(help_text="waiting, running, done or failed")
    settings = serializers.DictField(source="options")

    class Meta:
        model = Experiment
        fields = ["id", "name", "user", "created_at", "progress", "error", "category", "table"]
        fields += ["label_column", "look_for", "settings", "test_opened_at"]


class ClassScoresSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    messages = serializers.IntegerField()
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    f1 = serializers.FloatField()


class LabScoresSerializer(serializers.Serializer):
    messages = serializers.IntegerField()
    accuracy = serializers.FloatField()
    accuracy_interval = Interval(help_text="90%")
    kappa = serializers.FloatField()
    average_precision = serializers.FloatField(allow_null=True)
    auc = serializers.FloatField(allow_null=True)
    classes = ClassScoresSerializer(many=True)
    confusion = Counts(help_text="A row for each actual label, a column for each predicted one.")


class LearningPointSerializer(serializers.Serializer):
    messages = serializers.IntegerField()
    kappa = serializers.FloatField()


class LabResultsSerializer(serializers.Serializer):
    classes = serializers.ListField(child=serializers.CharField())
    is_whole = serializers.BooleanField(help_text="If not, there are no weights and no learning curve.")
    cross_validation = LabScoresSerializer(allow_null=True)
    development = LabScoresSerializer(allow_null=True)
    test = LabScoresSerializer(allow_null=True, help_text="Null until the final test is opened.")
    curve = LearningPointSerializer(many=True)


class FeatureQuerySerializer(serializers.Serializer):
    label = Optional(max_length=500)  # type: ignore[assignment]
    order = serializers.ChoiceField(ORDERS, default=ORDERS[0])
    kind = Optional()
    q = Optional()


class FeatureSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    text = serializers.CharField()
    frequency = serializers.IntegerField()
    hits = serializers.IntegerField()
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    kappa = serializers.FloatField()
    weight = serializers.FloatField(allow_null=True)


class LabLineQuerySerializer(serializers.Serializer):
    part = Part()
    actual = Optional(max_length=500)
    predicted = Optional(max_length=500)
    feature = FeatureId(required=False)
    wrong = Switch(help_text="Only likely wrong labels: those that the model disputes.")
    other = IdField(required=False, help_text="Only messages that this experiment has too.")
    other_predicted = Optional(max_length=500)


class LabLineSerializer(serializers.Serializer):
    message = serializers.IntegerField(allow_null=True)
    row = serializers.IntegerField(allow_null=True)
    text = serializers.CharField()
    actual = serializers.CharField()
    predicted = serializers.CharField()
    margin = serializers.FloatField(help_text="How far the predicted label was ahead of the next.")


class PromotionSerializer(serializers.Serializer):
    feature = FeatureId()
    category = Optional(help_text="A slug. By default, the experiment's own.")
    strength = serializers.ChoiceField(Strength.choices, default=Strength.STRONG)


class PromotedSerializer(serializers.Serializer):
    category = serializers.CharField()
    keyword = serializers.CharField()


class ComparisonQuerySerializer(serializers.Serializer):
    other = IdField()
    part = Part()


class DifferenceSerializer(serializers.Serializer):
    matrix = Counts(help_text="A row for each prediction of the first, a column for each of the second.")
    only_first_right = serializers.IntegerField()
    only_second_right = serializers.IntegerField()
    p_value = serializers.FloatField()
    favours_second = serializers.BooleanField()
    kappa_gain = serializers.FloatField()
    kappa_gain_interval = Interval(help_text="95%")


class ComparisonSerializer(serializers.Serializer):
    first = LabScoresSerializer(source="first_scores", allow_null=True)
    second = LabScoresSerializer(source="second_scores", allow_null=True)
    difference = DifferenceSerializer(allow_null=True)
    first_curve = LearningPointSerializer(source="first.curve", many=True)
    second_curve = LearningPointSerializer(source="second.curve", many=True)
