from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import known_categories
from triage.core.abilities import Can
from triage.core.pages import page
from triage.desk.replies.models import AcknowledgementPolicy
from triage.desk.replies.suggestions import usable_templates


@page(Can.EDIT_KEYWORDS)
def templates(request: PageRequest) -> HttpResponse:
    context = {
        "templates": usable_templates(request.user).select_related("category"),
        "categories": known_categories(request.user),
        "policy": AcknowledgementPolicy.load(),
    }
    return render(request, "replies/templates.html", context)
