from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from ingest.tables.kinds import read_keywords
from ingest.tables.reader import Upload
from ingest.tables.writer import stream_csv
from lexicons.errors import InputError
from lexicons.starters import StarterList, starter_lists
from ranking.keyword_records import KeywordRecord
from triage.accounts.models import User
from triage.accounts.requests import ApiRequest
from triage.categories import catalogue
from triage.categories.access.visibility import visible_message
from triage.categories.keywords import edit_keywords, folded
from triage.categories.matrix.vocabulary import stemmer
from triage.categories.models import Category, KeywordEdit, SpellingRule
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.governance.team.serializers import require_cleared
from triage.governance.team.staff import clear_for
from triage.setup.workbench import evidence, lists, removal, spelling_rules
from triage.setup.workbench import serializers as shapes
from triage.setup.workbench.lists import editable_categories, editable_category, parse_keywords


@endpoint(Can.READ, gives=shapes.CategorySerializer, many=True)
def list_categories(request: ApiRequest) -> QuerySet[Category]:
    """Every category by name, since anyone may move a message into any."""
    return Category.objects.all()


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.NewCategorySerializer, gives=shapes.CategorySerializer)
def add_category(request: ApiRequest, data: Data) -> Category:
    """Add a category. Only an admin adds a restricted one."""
    name = data["name"]
    if catalogue.category_named(name):
        raise InputError(_("There is already a category named “%s”.") % name)
    keywords = parse_keywords(data["keywords"], "strong", "")
    cleared = _cleared(data, is_restricting=data["restricted"])
    return lists.add_lists(request.user, {name: keywords}, [name] if data["restricted"] else [], cleared)[0]


def _cleared(data: Data, *, is_restricting: bool) -> list[User]:
    """A page must ask who is cleared. A script may clear people later."""
    if is_restricting and data["needs_cleared"]:
        require_cleared(data["cleared"])
    return data["cleared"]


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.CategoryChangeSerializer, gives=shapes.CategorySerializer)
def change_category(request: ApiRequest, data: Data, slug: str) -> Category:
    """Rename a category, or set how soon its cases fall due. Its slug stays."""
    category = editable_category(request.user, slug)
    catalogue.change_category(request.user, category, **data)
    return category


@endpoint(Can.ADMINISTER, gives=shapes.RemovalSerializer)
def preview_removal(request: ApiRequest, slug: str) -> Data:
    """What would go with this category, or why it cannot be removed."""
    category = editable_category(request.user, slug)
    return {
        "obstacle": removal.obstacle(category, request.user),
        "losses": removal.losses(request.user, category),
    }


@endpoint(Can.ADMINISTER)
def remove_category(request: ApiRequest, slug: str) -> None:
    """Remove a category with all that its removal preview names. Its messages stay."""
    removal.remove_category(request.user, editable_category(request.user, slug))


@endpoint(Can.ADMINISTER, gives=shapes.RestrictionCostSerializer)
def preview_restriction(request: ApiRequest, slug: str) -> Data:
    """What restricting this category would hide, and from which other queues."""
    hidden, taken_from = evidence.cost_of_restricting(request.user, editable_category(request.user, slug))
    return {"hidden": hidden, "taken_from": taken_from}


@endpoint(Can.ADMINISTER, takes=shapes.ClearedSerializer)
def restrict_category(request: ApiRequest, data: Data, slug: str) -> None:
    """Make a category restricted, for good."""
    category, cleared = editable_category(request.user, slug), _cleared(data, is_restricting=True)
    catalogue.make_restricted(request.user, category)
    clear_for(request.user, cleared, [category])


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.KeywordRecordSerializer, many=True)
def list_keywords(request: ApiRequest, slug: str) -> list[KeywordRecord]:
    """Each keyword, with its matches and its precision from verdicts."""
    return evidence.records(request.user, editable_category(request.user, slug))


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.TypedKeywordsSerializer)
def save_keywords(request: ApiRequest, data: Data, slug: str) -> None:
    """Add keywords, or change the strength or language of listed ones. Old messages re-rank."""
    edit_keywords(request.user, editable_category(request.user, slug), parse_keywords(**data))


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.OneKeywordSerializer)
def remove_keyword(request: ApiRequest, data: Data, slug: str) -> None:
    """Remove a keyword. What it restricted stays restricted."""
    edit_keywords(request.user, editable_category(request.user, slug), remove=[data["text"]])


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.TypedKeywordsSerializer, gives=shapes.KeywordPreviewSerializer)
def preview_keywords(request: ApiRequest, data: Data, slug: str) -> evidence.Preview:
    """What saving these keywords would do. Nothing is saved."""
    return evidence.preview(request.user, editable_category(request.user, slug), parse_keywords(**data))


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.SuggestionSerializer, many=True)
def list_suggestions(request: ApiRequest, slug: str) -> list[evidence.Suggestion]:
    """Words that the model finds telling and the list lacks. Accept one by saving it as a keyword."""
    return evidence.suggestions(request.user, editable_category(request.user, slug))


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.OneKeywordSerializer)
def dismiss_suggestion(request: ApiRequest, data: Data, slug: str) -> None:
    """Never suggest this word for this category again."""
    stem = stemmer().stem(folded(data["text"]))[:100]
    editable_category(request.user, slug).dismissed_suggestions.get_or_create(stem=stem)


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.KeywordEditSerializer, many=True)
def list_edits(request: ApiRequest, slug: str) -> QuerySet[KeywordEdit]:
    """The list's history, newest first."""
    return editable_category(request.user, slug).edits.select_related("user")


@endpoint(Can.EDIT_KEYWORDS)
def revert_edit(request: ApiRequest, slug: str, pk: int) -> None:
    """Take one edit back, and leave later ones alone."""
    lists.revert(request.user, get_object_or_404(editable_category(request.user, slug).edits, pk=pk))


@endpoint(Can.EDIT_KEYWORDS)
def export_keywords(request: ApiRequest) -> StreamingHttpResponse:
    """The lists that you may edit, as CSV."""
    rows = list(lists.keyword_rows(editable_categories(request.user)))
    return StreamingHttpResponse(
        stream_csv(["category", "keyword", "language", "strength"], rows),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="keywords.csv"'},
    )


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.KeywordFileSerializer, gives=shapes.CategorySerializer, many=True)
def import_keywords(request: ApiRequest, data: Data) -> list[Category]:
    """Add the keywords in a file, and the categories that it names. None is removed."""
    return lists.add_lists(request.user, read_keywords(Upload(data["file"].name, data["file"].read())))


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.StarterSerializer, many=True)
def list_starters(request: ApiRequest) -> list[StarterList]:
    """Model-written lists to start from. They need review by people who know the place."""
    return starter_lists()


@endpoint(
    Can.EDIT_KEYWORDS, takes=shapes.ChosenStartersSerializer, gives=shapes.CategorySerializer, many=True
)
def add_starters(request: ApiRequest, data: Data) -> list[Category]:
    """Add starter lists, in the chosen languages. A restricted list brings its screen with it."""
    cleared = _cleared(data, is_restricting=lists.adds_restricted(data["names"]))
    return lists.add_starters(request.user, data["names"], sorted(data["languages"]), cleared)


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.SpellingRuleSerializer, many=True)
def list_rules(request: ApiRequest) -> QuerySet[SpellingRule]:
    """Abbreviations and protected words."""
    return SpellingRule.objects.all()


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.SpellingRuleSerializer, gives=shapes.SpellingRuleSerializer)
def save_rule(request: ApiRequest, data: Data) -> SpellingRule:
    """Add or replace an abbreviation or, with no reading, protect a word from correction."""
    return spelling_rules.save_rule(request.user, data["word"], data["reading"])


@endpoint(Can.EDIT_KEYWORDS)
def remove_rule(request: ApiRequest, pk: int) -> None:
    """Remove a spelling rule."""
    spelling_rules.remove_rule(request.user, get_object_or_404(SpellingRule, pk=pk))


@endpoint(Can.DECIDE, takes=shapes.OneKeywordSerializer)
def reject_correction(request: ApiRequest, data: Data, pk: int) -> None:
    """Say that the correction of a word in this message is wrong. The word is then never corrected."""
    spelling_rules.reject_correction(request.user, visible_message(request.user, pk), data["text"])
