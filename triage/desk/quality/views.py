from itertools import zip_longest

from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import worked_category
from triage.categories.scheme import in_tree_order
from triage.core.abilities import Can
from triage.core.pages import page
from triage.desk.quality import samples
from triage.desk.quality.api import BATCH
from triage.desk.quality.estimates import estimates_for
from triage.desk.quality.models import Draw
from triage.desk.quality.teaching import lessons_for

CATEGORY_KEYS = "1234567890abcdefghijklmnopqrtvwxyz"  # The keys S and U have other uses.


@page(Can.READ)
def overview(request: PageRequest) -> HttpResponse:
    estimates = estimates_for(request.user)
    to_halve = max((each.readings_to_halve or 0 for each in estimates), default=0)
    context = {
        "estimates": estimates,
        "readings_to_halve": int(float(f"{to_halve:.2g}")),
        "can_continue": samples.waiting_draws(request.user).exists(),
    }
    return render(request, "quality/overview.html", context)


@page(Can.DECIDE)
def review(request: PageRequest) -> HttpResponse:
    sample = samples.current_sample(request.user)
    categories = in_tree_order(samples.sampled_categories(request.user, sample))
    context = {
        "draws": samples.next_draws(request.user, BATCH),
        "choices": list(zip_longest(categories, CATEGORY_KEYS[: len(categories)], fillvalue="")),
        "is_long": len(categories) > len(CATEGORY_KEYS),
        "done": Draw.objects.filter(sample=sample).exclude(status=Draw.Status.WAITING).count(),
    }
    return render(request, "quality/review.html", context)


@page(Can.DECIDE)
def teach(request: PageRequest, slug: str) -> HttpResponse:
    category = worked_category(request.user, slug)
    context = {"category": category, "lessons": lessons_for(request.user, category.slug, BATCH)}
    return render(request, "quality/teach.html", context)
