from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import translation
from django.utils.dates import WEEKDAYS
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from ingest.regional import local_zone
from triage.accounts.models import User
from triage.accounts.requests import PageRequest
from triage.analysis.insights.census import Basis
from triage.categories.access.texts import sees_bulk_texts
from triage.core.abilities import Can
from triage.core.pages import page, public
from triage.outreach.digests import api, coverage, sending
from triage.outreach.digests.models import Digest, OptOut
from triage.outreach.digests.opting_out import hash_of, set_unsubscribed


def _context(user: User) -> dict[str, Any]:
    return {
        "weekdays": WEEKDAYS.items(),
        "hours": range(24),
        "bases": Basis.choices,
        "zone": local_zone().key,
        "sees_bulk_texts": sees_bulk_texts(user),
    }


@page(Can.SUPERVISE)
def digests(request: PageRequest) -> HttpResponse:
    context = {
        "digests": api.digests(request.user),
        "account": sending.latest_account(request.user),
        "blank": Digest(language=request.LANGUAGE_CODE),
    }
    return render(request, "digests/digests.html", _context(request.user) | context)


@page(Can.SUPERVISE)
def digest(request: PageRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(api.digests(request.user), pk=pk)
    context = {"digest": shown, "preview": coverage.preview(request.user, shown)}
    return render(request, "digests/digest.html", _context(request.user) | context)


@public
@csrf_exempt  # The token is the secret, and mail programs post here with no cookie.
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link changes nothing, since virus scanners open links too."""
    if shown := Digest.objects.filter(token=token, sender=None).first():
        address_hash, unsubscribed, language = hash_of(shown.email), shown.unsubscribed, shown.language
    else:
        address_hash = get_object_or_404(OptOut, token=token).address_hash
        unsubscribed, language = True, translation.get_language_from_request(request)
    if request.method == "POST":
        unsubscribed = "resume" not in request.POST
        set_unsubscribed(address_hash, unsubscribed)
    with translation.override(language):
        return render(request, "digests/unsubscribe.html", {"unsubscribed": unsubscribed})
