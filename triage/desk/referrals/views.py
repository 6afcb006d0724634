from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.pages import page
from triage.desk.referrals.models import Referral
from triage.desk.referrals.sharing import LIVE, Status, referrals_to, shared_fields

PAGE_SIZE = 30


@page(Can.TAKE_REFERRALS)
def received(request: PageRequest) -> HttpResponse:
    is_finished = "finished" in request.GET
    chosen = referrals_to(request.user).filter(status__in=[Status.FINISHED] if is_finished else LIVE)
    shown = Paginator(chosen.order_by("-status", "-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return _render(request, list(shown), page=shown, is_finished=is_finished)


@page(Can.TAKE_REFERRALS)
def one_referral(request: PageRequest, pk: int) -> HttpResponse:
    """An e-mail links here. One that was withdrawn since looks like one that never was."""
    return _render(request, list(referrals_to(request.user).filter(pk=pk)), is_single=True)


def _render(request: PageRequest, referrals: list[Referral], **context: object) -> HttpResponse:
    shown = [shared_fields(request.user, referral) for referral in referrals]
    return render(
        request,
        "referrals/received.html",
        {"referrals": shown, "results": Referral.Result.choices, **context},
    )
