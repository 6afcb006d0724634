from rest_framework import serializers

from lexicons.starters import STARTER_LANGUAGES
from triage.categories.catalogue import LONGEST_NAME
from triage.categories.models import Category, Strength
from triage.desk.inbox.serializers import MessageSerializer
from triage.governance.team.serializers import ClearedSerializer
from triage.setup.workbench.evidence import Preview

LONGEST_PASTE = 50_000


class CategorySerializer(serializers.ModelSerializer):
    class Meta:
        model = Category
        fields = ["slug", "name", "restricted", "due_hours"]


class NewCategorySerializer(ClearedSerializer):
    name = serializers.CharField(max_length=LONGEST_NAME)
    restricted = serializers.BooleanField(default=False)
    keywords = serializers.CharField(max_length=LONGEST_PASTE, allow_blank=True, default="")


class CategoryChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=LONGEST_NAME)
    due_hours = serializers.IntegerField(min_value=1, max_value=8760)


class TypedKeywordsSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST_PASTE, help_text="One, or many between commas or lines.")
    strength = serializers.ChoiceField(Strength.choices, default=Strength.STRONG.value)
    language = serializers.RegexField(r"^[a-z]{2,3}$", allow_blank=True, default="")


class OneKeywordSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=100)


class KeywordRecordSerializer(serializers.Serializer):
    text = serializers.CharField(source="keyword.text")
    strength = serializers.CharField(source="keyword.strength")
    language = serializers.CharField(source="keyword.language")
    matches = serializers.IntegerField()
    accepted = serializers.IntegerField()
    judged = serializers.IntegerField()
    precision = serializers.FloatField(allow_null=True)
    noisy = serializers.BooleanField(help_text="It would serve better as a hint.")


class KeywordPreviewSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    accepted = serializers.IntegerField()
    rejected = serializers.IntegerField()
    examples = serializers.SerializerMethodField()
    taken_from = serializers.ListField(child=serializers.ListField(), help_text="[category, messages] pairs.")

    def get_examples(self, preview: Preview) -> list[dict]:
        return list(
            MessageSerializer(
                [card.message for card in preview.examples], many=True, context=self.context
            ).data
        )


class RestrictionCostSerializer(serializers.Serializer):
    hidden = serializers.IntegerField()
    taken_from = serializers.ListField(child=serializers.ListField(), help_text="[category, messages] pairs.")


class LossSerializer(serializers.Serializer):
    what = serializers.CharField()
    count = serializers.IntegerField(allow_null=True, help_text="Null if you are not cleared.")


class RemovalSerializer(serializers.Serializer):
    obstacle = serializers.CharField(help_text="Why it cannot be removed now, if anything.")
    losses = LossSerializer(many=True)


class SuggestionSerializer(serializers.Serializer):
    word = serializers.CharField()
    adds = serializers.IntegerField()
    accepted = serializers.IntegerField()
    judged = serializers.IntegerField()


class KeywordEditSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    user = serializers.CharField(allow_null=True)
    steps = serializers.JSONField()


class KeywordFileSerializer(serializers.Serializer):
    file = serializers.FileField()


class StarterSerializer(serializers.Serializer):
    name = serializers.CharField()
    restricted = serializers.BooleanField()


class ChosenStartersSerializer(ClearedSerializer):
    names = serializers.ListField(
        child=serializers.CharField(max_length=LONGEST_NAME), min_length=1, max_length=100
    )
    languages = serializers.MultipleChoiceField(choices=STARTER_LANGUAGES, allow_empty=False)


class SpellingRuleSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    word = serializers.CharField(max_length=64)
    reading = serializers.CharField(
        max_length=200, allow_blank=True, default="", help_text="Empty: never correct it."
    )
