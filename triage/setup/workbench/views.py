from django.db.models import Count
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import render

from ingest.languages import message_languages
from lexicons.starters import STARTER_LANGUAGES, starter_lists
from triage.accounts.models import staff_who
from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import worked_categories
from triage.categories.models import SpellingRule, Strength
from triage.categories.screen.screening import screened_categories
from triage.core.abilities import Can
from triage.core.api import validated
from triage.core.pages import page
from triage.setup.workbench import evidence, removal
from triage.setup.workbench.lists import editable_categories, editable_category, parse_keywords
from triage.setup.workbench.serializers import TypedKeywordsSerializer

RECENT_EDITS = 30


@page(Can.EDIT_KEYWORDS)
def categories(request: PageRequest) -> HttpResponse:
    is_admin = request.user.can(Can.ADMINISTER)
    context = {
        "categories": editable_categories(request.user)
        .annotate(size=Count("keywords", distinct=True))
        .order_by(Lower("name")),
        "starters": [starter for starter in starter_lists(["en"]) if is_admin or not starter.restricted],
        "staff": staff_who(Can.DECIDE),
        "starter_languages": STARTER_LANGUAGES,
        "message_languages": message_languages(),
    }
    return render(request, "workbench/categories.html", context)


@page(Can.EDIT_KEYWORDS)
def editor(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    context = {
        "category": category,
        "is_screened": category in screened_categories(),
        "is_worked": category in worked_categories(request.user),
    }
    return render(request, "workbench/editor.html", context)


@page(Can.EDIT_KEYWORDS)
def keyword_table(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    records = sorted(evidence.records(request.user, category), key=lambda record: not record.noisy)
    context = {
        "category": category,
        "records": [(record, Strength(record.keyword.strength).label) for record in records],
        "edits": category.edits.select_related("user")[:RECENT_EDITS],
    }
    return render(request, "workbench/keywords.html", context)


@page(Can.EDIT_KEYWORDS)
def preview(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    if not request.GET.get("text", "").strip():
        return HttpResponse()
    typed = validated(TypedKeywordsSerializer, request.GET)
    found = evidence.preview(request.user, category, parse_keywords(**typed))
    return render(request, "workbench/preview.html", {"category": category, "preview": found, **typed})


@page(Can.EDIT_KEYWORDS)
def suggestions(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    context = {"category": category, "suggestions": evidence.suggestions(request.user, category)}
    return render(request, "workbench/suggestions.html", context)


@page(Can.ADMINISTER)
def restriction_cost(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    hidden, taken_from = evidence.cost_of_restricting(request.user, category)
    context = {
        "category": category,
        "hidden": hidden,
        "taken_from": taken_from,
        "staff": staff_who(Can.DECIDE),
    }
    return render(request, "workbench/restriction_cost.html", context)


@page(Can.ADMINISTER)
def removal_cost(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    context = {
        "obstacle": removal.obstacle(category, request.user),
        "losses": removal.losses(request.user, category),
    }
    return render(request, "workbench/removal.html", {"category": category, **context})


@page(Can.EDIT_KEYWORDS)
def spelling(request: PageRequest) -> HttpResponse:
    return render(request, "workbench/spelling.html", {"rules": SpellingRule.objects.all()})
