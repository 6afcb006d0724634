from functools import partial

from rest_framework import serializers

from lexicons.starters import STARTER_LANGUAGES
from triage.categories.catalogue import LONGEST_DEFINITION, LONGEST_NAME
from triage.categories.models import Category, Strength
from triage.core.previews import DryRunField, SummaryField
from triage.desk.inbox.serializers import MessageIdsField, MessageSerializer, SlugField
from triage.desk.replies.api import LONGEST_TEXT
from triage.governance.team.serializers import ClearedSerializer
from triage.setup.workbench.evidence import Preview

LONGEST_PASTE = 50_000
DefinitionField = partial(serializers.CharField, max_length=LONGEST_DEFINITION, allow_blank=True)
ParentField = partial(SlugField, allow_blank=True, allow_null=True, help_text="A slug, or null for the top.")


class CategorySerializer(serializers.ModelSerializer):
    slug = serializers.CharField()  # In a schema, the model's pattern would mean only ASCII.
    parent = serializers.CharField(source="parent.slug", allow_null=True)  # type: ignore[assignment]

    class Meta:
        model = Category
        fields = ["slug", "name", "restricted", "due_hours", "parent", "definition", "kind", "archived"]


class CodeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=LONGEST_NAME)
    parent = ParentField(default=None)  # type: ignore[assignment]
    definition = DefinitionField(default="")
    kind = serializers.ChoiceField(
        Category.Kind.choices, allow_blank=True, default="", help_text="By default, its parent's."
    )
    keywords = serializers.CharField(max_length=LONGEST_PASTE, allow_blank=True, default="")


class NewCategorySerializer(CodeSerializer, ClearedSerializer):
    restricted = serializers.BooleanField(default=False)


class GroupCodeSerializer(CodeSerializer):
    messages = MessageIdsField()
    reply = serializers.CharField(
        max_length=LONGEST_TEXT,
        allow_blank=True,
        default="",
        help_text="Its reply template. Nothing is sent.",
    )
    key = serializers.SlugField(max_length=64, default="", help_text="Makes a retry harmless.")


class CategoryChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=LONGEST_NAME)
    due_hours = serializers.IntegerField(min_value=1, max_value=8760)
    definition = DefinitionField()
    kind = serializers.ChoiceField(Category.Kind.choices)


class MoveSerializer(serializers.Serializer):
    parent = ParentField()  # type: ignore[assignment]


class MergeSerializer(serializers.Serializer):
    into = SlugField()


class RestoreSerializer(serializers.Serializer):
    with_children = serializers.BooleanField(default=False, help_text="Also restore those under it.")


class TypedKeywordsSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=LONGEST_PASTE, help_text="One, or many between commas or lines.")
    strength = serializers.ChoiceField(Strength.choices, default=Strength.STRONG.value)
    language = serializers.RegexField(r"^[a-z]{2,3}$", allow_blank=True, default="")


class OneKeywordSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=100)


class KeywordChangeSerializer(TypedKeywordsSerializer):
    removal = serializers.BooleanField(default=False, help_text="Preview the removal of the keyword `text`.")


class OneFormSerializer(OneKeywordSerializer):
    form = serializers.CharField(max_length=200)
    taken_out = serializers.BooleanField(help_text="False puts the form back.")


class FormSerializer(serializers.Serializer):
    text = serializers.CharField()
    messages = serializers.IntegerField()
    taken_out = serializers.BooleanField(source="is_taken_out")


class KeywordFormsSerializer(serializers.Serializer):
    text = serializers.CharField()
    forms = FormSerializer(many=True)


class ProposedFormSerializer(serializers.Serializer):
    word = serializers.CharField()
    keyword = serializers.CharField(source="keyword.text")
    adds = serializers.IntegerField()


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
    hinted = serializers.IntegerField(help_text="Messages with one of these hints and no strong keyword.")
    hidden = serializers.IntegerField(help_text="Those of the added that a restricted category would hide.")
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


class PlanSerializer(RestrictionCostSerializer):
    obstacle = serializers.CharField(help_text="Why it cannot be done now, if anything.")
    effects = serializers.ListField(child=serializers.CharField())
    kept = LossSerializer(many=True)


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
    dry_run = DryRunField()


class KeywordReportSerializer(serializers.Serializer):
    next = serializers.URLField(allow_null=True, default=None)
    results = CategorySerializer(
        source="categories", many=True, help_text="The file's categories that exist."
    )
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    hidden = serializers.IntegerField(help_text="Open messages that its restricted keywords hide.")
    summary = SummaryField()


class SchemeFileSerializer(KeywordFileSerializer, ClearedSerializer):
    pass


class SchemeReportSerializer(serializers.Serializer):
    added = serializers.IntegerField()
    changed = serializers.IntegerField()
    keywords = serializers.IntegerField()
    restricted = serializers.ListField(child=serializers.CharField(), help_text="Those that it restricted.")
    unattended = serializers.ListField(
        child=serializers.CharField(), help_text="Nobody is cleared for these."
    )
    summary = SummaryField()


class LanguagesSerializer(serializers.Serializer):
    languages = serializers.MultipleChoiceField(choices=STARTER_LANGUAGES, allow_empty=False)


class StarterSerializer(serializers.Serializer):
    name = serializers.CharField()
    restricted = serializers.BooleanField()


class ChosenStartersSerializer(LanguagesSerializer, ClearedSerializer):
    names = serializers.ListField(
        child=serializers.CharField(max_length=LONGEST_NAME), min_length=1, max_length=100
    )


class DisputeSerializer(serializers.Serializer):
    message = serializers.IntegerField(source="message_id")
    user = serializers.CharField()
    at = serializers.DateTimeField()


class SpellingRuleSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    word = serializers.CharField(max_length=64)
    reading = serializers.CharField(
        max_length=200, allow_blank=True, default="", help_text="Empty: never correct it."
    )


class ListedRuleSerializer(SpellingRuleSerializer):
    word = serializers.CharField(source="*")
    disputes = DisputeSerializer(source="open_disputes", many=True)


class SpellingEditSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    user = serializers.CharField()
    word = serializers.CharField()
    before = serializers.CharField(allow_null=True, help_text="Null: no rule. Empty: never corrected.")
    after = serializers.CharField(allow_null=True)
