from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.pages import page
from triage.desk.referrals.referring import referrals_to, shared_fields

PAGE_SIZE = 30


@page(Can.TAKE_REFERRALS)
def received(request: PageRequest) -> HttpResponse:
    waiting_first = referrals_to(request.user).order_by("-status", "-pk")
    shown = Paginator(waiting_first, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"page": shown, "referrals": [shared_fields(request.user, referral) for referral in shown]}
    return render(request, "referrals/received.html", context)
