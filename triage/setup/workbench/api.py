from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404

from ingest.tables.kinds import read_keyword_file
from ingest.tables.reader import Upload
from ingest.tables.writer import stream_csv
from lexicons.errors import InputError
from lexicons.starters import StarterList, starter_lists
from ranking.keyword_records import KeywordRecord
from triage.accounts.models import User
from triage.accounts.requests import ApiRequest
from triage.categories import catalogue
from triage.categories.keywords import edit_keywords, folded, set_form
from triage.categories.matrix.ledger import changing
from triage.categories.matrix.vocabulary import stemmer
from triage.categories.models import Category, KeywordEdit
from triage.categories.scheme import with_descendants
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.governance.team.serializers import require_cleared
from triage.governance.team.staff import clear_for
from triage.setup.workbench import (
    evidence,
    keyword_files,
    lists,
    merging,
    new_codes,
    removal,
    restructuring,
    schemes,
    word_forms,
)
from triage.setup.workbench import serializers as shapes
from triage.setup.workbench.lists import (
    editable_categories,
    editable_category,
    exact_category,
    parent_named,
    parse_keywords,
)
from triage.setup.workbench.restructuring import Plan


@endpoint(Can.READ, gives=shapes.CategorySerializer, many=True)
def list_categories(request: ApiRequest) -> QuerySet[Category]:
    """Every category by name, since anyone may move a message into any."""
    return Category.objects.select_related("parent")


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.NewCategorySerializer, gives=shapes.CategorySerializer)
def add_category(request: ApiRequest, data: Data) -> Category:
    """Add a category. Only an admin adds a restricted one, but one under a restricted parent is so too."""
    return new_codes.add_code(request.user, **_code(request.user, data))


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.GroupCodeSerializer, gives=shapes.CategorySerializer)
def code_group(request: ApiRequest, data: Data) -> Category:
    """Add a category with a reply template, and give these messages a yes in it."""
    return new_codes.code_group(request.user, **_code(request.user, data))


def _code(user: User, data: Data) -> Data:
    keywords = parse_keywords(data["keywords"], "strong", "")
    return data | {"parent": parent_named(user, data["parent"]), "keywords": keywords}


def _cleared(data: Data, *, is_restricting: bool) -> list[User]:
    """A page must ask who is cleared. A script may clear people later."""
    if is_restricting and data["needs_cleared"]:
        require_cleared(data["cleared"])
    return data["cleared"]


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.CategoryChangeSerializer, gives=shapes.CategorySerializer)
def change_category(request: ApiRequest, data: Data, slug: str) -> Category:
    """Change a category's name, definition or kind, or how soon its cases fall due. Its slug stays."""
    category = exact_category(request.user, slug)
    if "parent" in request.data:
        raise InputError("To change the parent, move the category.")
    catalogue.change_category(request.user, category, **data)
    return category


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.MoveSerializer, gives=shapes.PlanSerializer)
def preview_move(request: ApiRequest, data: Data, slug: str) -> Plan:
    """What moving this category would do, or why it cannot be moved."""
    user = request.user
    return restructuring.plan_move(user, exact_category(user, slug), parent_named(user, data["parent"]))


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.MoveSerializer, gives=shapes.CategorySerializer)
def move_category(request: ApiRequest, data: Data, slug: str) -> Category:
    """Give a category another parent. Under a restricted one, it becomes restricted for good."""
    category = exact_category(request.user, slug)
    restructuring.move(request.user, category, parent_named(request.user, data["parent"]))
    return category


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.MergeSerializer, gives=shapes.PlanSerializer)
def preview_merge(request: ApiRequest, data: Data, slug: str) -> Plan:
    """What merging this category into another would do, or why it cannot be merged."""
    user = request.user
    return merging.plan_merge(user, exact_category(user, slug), exact_category(user, data["into"]))


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.MergeSerializer, gives=shapes.CategorySerializer)
def merge_category(request: ApiRequest, data: Data, slug: str) -> Category:
    """Merge this category into another, for good, and give that one. A second try changes nothing."""
    target = exact_category(request.user, data["into"])
    if slug in target.former_slugs:
        catalogue.hide_messages(with_descendants(target))  # The first try may have been cut short.
    else:
        merging.merge(request.user, exact_category(request.user, slug), target)
    return target


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.PlanSerializer)
def preview_archiving(request: ApiRequest, slug: str) -> Plan:
    """What archiving this category would do, or why it cannot be archived."""
    return restructuring.plan_archiving(request.user, exact_category(request.user, slug))


@endpoint(Can.EDIT_KEYWORDS)
def archive_category(request: ApiRequest, slug: str) -> None:
    """Archive a category and those under it. Their history, counts and holds stay."""
    restructuring.archive(request.user, exact_category(request.user, slug))


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.RestoreSerializer)
def restore_category(request: ApiRequest, data: Data, slug: str) -> None:
    """Bring an archived category back, with those above it."""
    restructuring.restore(request.user, exact_category(request.user, slug), **data)


@endpoint(Can.ADMINISTER, gives=shapes.RemovalSerializer)
def preview_removal(request: ApiRequest, slug: str) -> Data:
    """What would go with this category, or why it cannot be removed."""
    category = exact_category(request.user, slug)
    return {
        "obstacle": removal.obstacle(category, request.user),
        "losses": removal.contents(request.user, [category]),
    }


@endpoint(Can.ADMINISTER)
def remove_category(request: ApiRequest, slug: str) -> None:
    """Remove a category with all that its removal preview names. Its messages stay."""
    removal.remove_category(request.user, exact_category(request.user, slug))


@endpoint(Can.ADMINISTER, gives=shapes.RestrictionCostSerializer)
def preview_restriction(request: ApiRequest, slug: str) -> Data:
    """What restricting this category and those under it would hide, and from which other queues."""
    family = with_descendants(exact_category(request.user, slug))
    hidden, taken_from = evidence.cost_of_restricting(request.user, family)
    return {"hidden": hidden, "taken_from": taken_from}


@endpoint(Can.ADMINISTER, takes=shapes.ClearedSerializer)
def restrict_category(request: ApiRequest, data: Data, slug: str) -> None:
    """Make a category and those under it restricted, for good."""
    category, cleared = exact_category(request.user, slug), _cleared(data, is_restricting=True)
    with changing():
        catalogue.mark_restricted(request.user, category)
        clear_for(request.user, cleared, [category])
    catalogue.hide_messages(with_descendants(category))


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.SchemeFileSerializer, gives=shapes.SchemeReportSerializer)
def import_categories(request: ApiRequest, data: Data) -> schemes.Report:
    """Import a coding scheme. Nothing is removed or made unrestricted, and a second try changes nothing."""
    file = data.pop("file")
    return schemes.import_scheme_file(request.user, Upload(file.name, file.read()), **data)


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.LanguagesSerializer, gives=shapes.SchemeReportSerializer)
def add_feedback_types(request: ApiRequest, data: Data) -> schemes.Report:
    """Add the model-written starter scheme of feedback types, with keywords in the chosen languages."""
    return schemes.add_feedback_types(request.user, data["languages"])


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


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.KeywordChangeSerializer, gives=shapes.KeywordPreviewSerializer)
def preview_keywords(request: ApiRequest, data: Data, slug: str) -> evidence.Preview:
    """What saving these keywords, or removing one, would do. Nothing is saved."""
    return evidence.preview_typed(request.user, editable_category(request.user, slug), **data)


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.KeywordFormsSerializer, many=True)
def list_forms(request: ApiRequest, slug: str) -> list[Data]:
    """Each keyword's forms, with the number of messages that have each."""
    found = word_forms.forms_by_keyword(request.user, editable_category(request.user, slug))
    return [{"text": keyword.text, "forms": forms} for keyword, forms in found.items()]


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.OneFormSerializer)
def change_form(request: ApiRequest, data: Data, slug: str) -> None:
    """Take a wrong form out of a keyword, or put it back. What it restricted stays restricted."""
    set_form(request.user, editable_category(request.user, slug), **data)


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.ProposedFormSerializer, many=True)
def list_proposals(request: ApiRequest, slug: str) -> list[word_forms.Proposal]:
    """Words that look like forms of a keyword and do not match yet. Accept one by saving it as a keyword."""
    return word_forms.proposals(request.user, editable_category(request.user, slug))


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


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.KeywordFileSerializer, gives=shapes.KeywordReportSerializer)
def import_keywords(request: ApiRequest, data: Data) -> keyword_files.Report:
    """Add the keywords in a file, and the categories that it names. None is removed."""
    file = read_keyword_file(Upload(data["file"].name, data["file"].read()))
    return keyword_files.import_keywords(request.user, file, dry_run=data["dry_run"])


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
