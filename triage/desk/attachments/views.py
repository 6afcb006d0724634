from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.pages import page
from triage.desk.attachments.access import screened_by, waiting_for

PAGE_SIZE = 10


@page(Can.READ)
def waiting(request: PageRequest) -> HttpResponse:
    shown = Paginator(waiting_for(request.user), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(
        request, "attachments/waiting.html", {"page": shown, "categories": screened_by(request.user)}
    )
