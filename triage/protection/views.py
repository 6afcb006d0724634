from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.pages import page
from triage.protection.api import SHORTEST_PERIOD
from triage.protection.models import Retention


@page(Can.ADMINISTER)
def data_protection(request: PageRequest) -> HttpResponse:
    context = {"retention": Retention.load(), "shortest": SHORTEST_PERIOD}
    return render(request, "protection/data_protection.html", context)
