from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import known_categories
from triage.core.abilities import Can
from triage.core.pages import page
from triage.desk.inbox.languages import language_choices
from triage.desk.replies.models import AcknowledgementPolicy, ReplyTemplate, Wording
from triage.desk.replies.templating import usable_templates

PAGE_SIZE = 25  # Each has a form that lists every category.


@page(Can.EDIT_KEYWORDS)
def templates(request: PageRequest) -> HttpResponse:
    usable, policy = usable_templates(request.user).select_related("category"), AcknowledgementPolicy.load()
    found = Paginator(usable, PAGE_SIZE).get_page(request.GET.get("page"))
    in_use = [code for each in found for code in (each.language, *each.translations)]
    languages = language_choices(*in_use, *policy.translations)

    def with_texts(wording: Wording) -> tuple[Wording, list[tuple[str, str, str]]]:
        own = getattr(wording, "language", "")
        others = [(code, name) for code, name in languages if code != own or code in wording.translations]
        return wording, [(code, name, wording.translations.get(code, "")) for code, name in others]

    context = {
        "page": found,
        "templates": [with_texts(each) for each in found],
        "blank": with_texts(ReplyTemplate(language=languages[0][0])),
        "policy": with_texts(policy),
        "categories": known_categories(request.user),
        "languages": languages,
    }
    return render(request, "replies/templates.html", context)
