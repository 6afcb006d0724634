from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone

from triage.accounts.requests import PageRequest
from triage.analysis.reports import commentary, editions, quotes
from triage.analysis.reports.api import chosen
from triage.analysis.reports.figures import Basis
from triage.analysis.reports.layout import lay_out
from triage.analysis.reports.models import Edition
from triage.analysis.reports.serializers import ReportChoicesSerializer
from triage.analysis.reports.tidy.downloads import TABLES
from triage.categories.access.visibility import clearances
from triage.core.abilities import Can
from triage.core.api import validated
from triage.core.pages import page
from triage.fields.models import all_fields
from triage.setup.files.exports import MAX_XLSX_ROWS

PAGE_SIZE = 30


@page(Can.READ)
def weekly_report(request: PageRequest) -> HttpResponse:
    user = request.user
    period, basis = chosen(user, validated(ReportChoicesSerializer, request.GET))
    report = editions.draft(user, period, basis)
    starred = quotes.quotes_for(user).filter(message__received_at__date__range=period)
    context = {
        "report": report,
        "layout": lay_out(report),
        "period": period,
        "basis": basis,
        "bases": Basis.choices,
        "has_next": period.until < timezone.localdate(),
        "to_clear": starred.filter(cleared_by=None).count(),
        "too_many_quotes": editions.quotes_in(user, period).count() > editions.MOST_QUOTES,
        "most_quotes": editions.MOST_QUOTES,
        "longest_text": commentary.LONGEST_TEXT,
    }
    return render(request, "reports/draft.html", context)


@page(Can.READ)
def saved_editions(request: PageRequest) -> HttpResponse:
    found = Paginator(editions.listed(), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "reports/editions.html", {"page": found, "drafts": commentary.drafts()})


@page(Can.READ)
def edition(request: PageRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Edition, pk=pk)
    context = {"edition": found, "layout": lay_out(editions.saved(request.user, found))}
    return render(request, "reports/edition.html", context)


@page(Can.DECIDE)
def starred(request: PageRequest) -> HttpResponse:
    cleared = request.GET.get("cleared") == "true"
    listed = (
        quotes.listed(request.user, cleared).select_related("message__entry").defer("message__entry__words")
    )
    found = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": found,
        "quotes": [(quote, quotes.sources_of(quote.message)) for quote in found],
        "cleared": cleared,
        "longest": quotes.LONGEST_WORDING,
    }
    return render(request, "reports/quotes.html", context)


@page(Can.EXPORT)
def tables(request: PageRequest) -> HttpResponse:
    context = {
        "tables": [
            (reverse("reports:api_table", args=[name]), table.title) for name, table in TABLES.items()
        ],
        "most_rows": MAX_XLSX_ROWS,
        "names": list(TABLES),
        "fields": all_fields(),
        "is_cleared": bool(clearances(request.user)),
        "address": settings.PUBLIC_URL + reverse("reports:api_table", args=["messages"]),
    }
    return render(request, "reports/tables.html", context)
