"""The set-up page, which leads an admin from nothing to a ranked message."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from ingest.languages import message_languages
from ingest.models import Gateway
from lexicons.languages import language_codes
from lexicons.screening import KINDS
from lexicons.starters import STARTER_LANGUAGES, starter_lists
from triage.accounts.models import Organisation, User, staff_who
from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import visible_messages, worked_categories
from triage.categories.learning.queues import wanted_rows
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.core.pages import page
from triage.core.regional import current_settings
from triage.desk.inbox.filters import Filters
from triage.desk.inbox.selection import Selection
from triage.detection.screening.coverage import language_gaps
from triage.detection.screening.encoders import encoder_status
from triage.setup.workbench.language_support import support_table

SUGGESTED_STARTERS = {
    "Health",
    "Water",
    "Food",
    "Shelter",
    "Education",
    "Emergency",
    *KINDS.values(),
}
QUEUES_SHOWN = 3


def ranked_so_far(user: User) -> dict[str, Any]:
    """The top message of each of the first few queues that have a likely one."""
    heads = []
    for category in (each for each in worked_categories(user) if not each.restricted):
        queue = Selection(user, Filters(category=category.slug))
        if queue.ranker and (queue.mask & wanted_rows(queue.matrix, queue.ranker)).any():
            heads += [(category, found.message) for found in queue.page(1)[0]]
        if len(heads) == QUEUES_SHOWN:
            break
    return {"heads": heads, "has_messages": visible_messages(user).exists()}


@page(Can.ADMINISTER)
def first_run(request: PageRequest) -> HttpResponse:
    context = {
        "organisation": Organisation.load(),
        "regional": current_settings(),
        "support": support_table(),
        "categories": Category.objects.all(),
        "starters": starter_lists(["en"]),
        "suggested": SUGGESTED_STARTERS,
        "starter_languages": STARTER_LANGUAGES,
        "suggested_languages": set(language_codes(message_languages())) & set(STARTER_LANGUAGES) or {"en"},
        "staff": staff_who(Can.DECIDE),
        "languages_without_keywords": language_gaps(),
        "encoder": encoder_status(),
        "has_gateway": Gateway.objects.exists(),
        "has_colleagues": User.objects.filter(is_active=True).exclude(pk=request.user.pk).exists(),
        "unattended": Category.objects.filter(restricted=True, members=None),
    }
    return render(request, "workbench/first_run.html", context | ranked_so_far(request.user))


@page(Can.ADMINISTER)
def first_ranked(request: PageRequest) -> HttpResponse:
    return render(request, "workbench/first_ranked.html", ranked_so_far(request.user))
