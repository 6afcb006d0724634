import re
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from django.db.models import Count
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from ingest.languages import message_languages
from lexicons.keywords import Keyword
from lexicons.starters import STARTER_LANGUAGES, starter_lists
from lexicons.words import split_words
from triage.accounts.models import User, staff_who
from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import (
    audit_held,
    held_among,
    known_categories,
    memberships,
    visible_among,
    visible_ids,
    worked_categories,
)
from triage.categories.models import Category, Strength
from triage.categories.scheme import MOST_LEVELS, in_tree_order, linked, with_ancestors, with_descendants
from triage.categories.screen.screening import screened_categories
from triage.core.abilities import Can
from triage.core.api import validated
from triage.core.pages import page
from triage.desk.inbox.serializers import MOST_AT_ONCE
from triage.setup.workbench import evidence, merging, removal, restructuring, spelling_rules, word_forms
from triage.setup.workbench.lists import (
    editable_categories,
    editable_category,
    exact_category,
    parent_named,
)
from triage.setup.workbench.models import SpellingEdit
from triage.setup.workbench.restructuring import Plan
from triage.setup.workbench.serializers import KeywordChangeSerializer
from triage.setup.workbench.word_forms import Form

RECENT_EDITS = 30
SHOWN_STEPS = 40
SHOWN_FORMS = 6
MOST_UNFOLDED = 40  # A longer list opens with its branches folded.
EXAMPLES = 8

Branch = tuple[Category, list["Branch"]]


@page(Can.EDIT_KEYWORDS)
def categories(request: PageRequest) -> HttpResponse:
    is_admin, query = request.user.can(Can.ADMINISTER), request.GET.get("q", "").strip()
    listed = list(editable_categories(request.user).annotate(size=Count("keywords")).order_by(Lower("name")))
    found = _found(listed, query)
    context = {
        "categories": listed,
        "query": query,
        "tree": _nested([each for each in found if not each.archived]),
        "archived": _nested([each for each in found if each.archived]),
        "is_unfolded": bool(query) or len(listed) <= MOST_UNFOLDED,
        "parents": _possible_parents(request.user),
        "kinds": Category.Kind.choices,
        "starters": [starter for starter in starter_lists(["en"]) if is_admin or not starter.restricted],
        "staff": staff_who(Can.DECIDE),
        "starter_languages": STARTER_LANGUAGES,
        "message_languages": message_languages(),
    }
    return render(request, "workbench/categories.html", context)


def _found(categories: Sequence[Category], query: str) -> Sequence[Category]:
    """Those whose name or definition has the words, with the categories above and below them."""
    words, by_id = split_words(query), {each.pk: each for each in categories}
    if not words:
        return categories
    shown = set()
    for category in linked(Category.objects.all()):
        text = " ".join(split_words(f"{category.name} {category.definition}"))
        if category.pk in by_id and all(word in text for word in words):
            shown |= {*with_ancestors(category), *with_descendants(category)}
    return [each for each in categories if each in shown]


def _nested(categories: list[Category]) -> list[Branch]:
    levels: list[list[Branch]] = [[]]
    for category in in_tree_order(categories):
        children: list[Branch] = []
        levels[category.depth].append((category, children))
        levels[category.depth + 1 :] = [children]
    return levels[0]


def _possible_parents(user: User) -> list[Category]:
    return [each for each in _editable(user) if len(with_ancestors(each)) < MOST_LEVELS]


def _editable(user: User) -> list[Category]:
    return list(memberships(user)) if user.can(Can.ADMINISTER) else worked_categories(user)


@page(Can.EDIT_KEYWORDS)
def editor(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    if category.slug != slug:
        return redirect("workbench:editor", category.slug)
    family, editable = with_descendants(category), _editable(request.user)
    context = {
        "category": category,
        "is_screened": category in screened_categories(),
        "is_worked": category in worked_categories(request.user),
        "ancestors": [(each, each in editable) for each in reversed(with_ancestors(category)[1:])],
        "children": [each for each in editable if each.parent_id == category.pk],
        "parents": [each for each in _possible_parents(request.user) if each not in family],
        "targets": [each for each in editable if each not in family],
        "kinds": Category.Kind.choices,
    }
    return render(request, "workbench/editor.html", context)


@page(Can.EDIT_KEYWORDS)
def move_plan(request: PageRequest, slug: str) -> HttpResponse:
    category, parent = exact_category(request.user, slug), request.GET.get("parent", "")
    plan = restructuring.plan_move(request.user, category, parent_named(request.user, parent))
    return _show_plan(request, plan, reverse("workbench:api_move", args=[slug]), _("Move it"), parent=parent)


@page(Can.EDIT_KEYWORDS)
def merge_plan(request: PageRequest, slug: str) -> HttpResponse:
    category = exact_category(request.user, slug)
    if not (into := request.GET.get("into")):
        return HttpResponse()
    plan = merging.plan_merge(request.user, category, exact_category(request.user, into))
    return _show_plan(request, plan, reverse("workbench:api_merge", args=[slug]), _("Merge them"), into=into)


@page(Can.EDIT_KEYWORDS)
def archiving_plan(request: PageRequest, slug: str) -> HttpResponse:
    plan = restructuring.plan_archiving(request.user, exact_category(request.user, slug))
    return _show_plan(request, plan, reverse("workbench:api_archive", args=[slug]), _("Archive it"))


def _show_plan(request: PageRequest, plan: Plan, url: str, button: str, **fields: str) -> HttpResponse:
    return render(
        request, "workbench/plan.html", {"plan": plan, "url": url, "button": button, "fields": fields}
    )


@page(Can.EDIT_KEYWORDS)
def group_code(request: PageRequest) -> HttpResponse:
    asked = [int(pk) for pk in re.findall(r"[0-9]{1,15}", request.GET.get("ids", ""))][:MOST_AT_ONCE]
    message_ids = sorted(visible_ids(request.user, asked))
    examples = visible_among(request.user, message_ids[:EXAMPLES]).order_by("pk")
    audit_held(request.user, message_ids[:EXAMPLES])
    known = known_categories(request.user)
    context = {
        "message_ids": message_ids,
        "examples": examples,
        "has_held": bool(held_among(message_ids)),
        "parents": [each for each in _possible_parents(request.user) if each in known],
        "kinds": Category.Kind.choices,
        "key": uuid4().hex,
    }
    return render(request, "workbench/group_code.html", context)


@page(Can.EDIT_KEYWORDS)
def keyword_table(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    records = sorted(evidence.records(request.user, category), key=lambda record: not record.noisy)
    forms = word_forms.forms_by_keyword(request.user, category)
    edits = category.edits.select_related("user")[:RECENT_EDITS]
    context = {
        "category": category,
        "records": [
            (record, Strength(record.keyword.strength).label, *_shown_forms(forms.get(record.keyword, [])))
            for record in records
        ],
        "edits": [(edit, [*map(_with_changed_forms, edit.steps[:SHOWN_STEPS])]) for edit in edits],
    }
    return render(request, "workbench/keywords.html", context)


def _shown_forms(forms: list[Form]) -> tuple[list[Form], list[Form]]:
    """Those in view, and those behind "more". A keyword that only matches itself shows none."""
    if all(form.is_own for form in forms):
        return [], []
    rare = [form for form in forms[SHOWN_FORMS:] if not form.is_taken_out]
    return [form for form in forms if form not in rare], rare


def _with_changed_forms(step: dict[str, Any]) -> dict[str, Any]:
    if not (step["before"] and step["after"]):
        return step
    before, after = (set(Keyword(**step[side]).forms_taken_out) for side in ("before", "after"))
    return step | {"taken_out": sorted(after - before), "put_back": sorted(before - after)}


@page(Can.EDIT_KEYWORDS)
def preview(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    if not request.GET.get("text", "").strip():
        return HttpResponse()
    typed = validated(KeywordChangeSerializer, request.GET)
    found = evidence.preview_typed(request.user, category, **typed)
    context = {"category": category, "preview": found, "asks": "ask" in request.GET, **typed}
    return render(request, "workbench/preview.html", context)


@page(Can.EDIT_KEYWORDS)
def proposals(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    context = {"category": category, "proposals": word_forms.proposals(request.user, category)}
    return render(request, "workbench/proposals.html", context)


@page(Can.EDIT_KEYWORDS)
def suggestions(request: PageRequest, slug: str) -> HttpResponse:
    category = editable_category(request.user, slug)
    context = {"category": category, "suggestions": evidence.suggestions(request.user, category)}
    return render(request, "workbench/suggestions.html", context)


@page(Can.ADMINISTER)
def restriction_cost(request: PageRequest, slug: str) -> HttpResponse:
    category, *below = family = with_descendants(exact_category(request.user, slug))
    hidden, taken_from = evidence.cost_of_restricting(request.user, family)
    context = {
        "category": category,
        "below": restructuring.names_of(each for each in below if not each.restricted),
        "hidden": hidden,
        "taken_from": taken_from,
        "staff": staff_who(Can.DECIDE),
    }
    return render(request, "workbench/restriction_cost.html", context)


@page(Can.ADMINISTER)
def removal_cost(request: PageRequest, slug: str) -> HttpResponse:
    category = exact_category(request.user, slug)
    context = {
        "obstacle": removal.obstacle(category, request.user),
        "losses": removal.contents(request.user, [category]),
    }
    return render(request, "workbench/removal.html", {"category": category, **context})


@page(Can.EDIT_KEYWORDS)
def spelling(request: PageRequest) -> HttpResponse:
    rules = list(spelling_rules.rules_for(request.user))
    context = {"rules": rules, "edits": SpellingEdit.objects.select_related("user")[:RECENT_EDITS]}
    return render(request, "workbench/spelling.html", context)
