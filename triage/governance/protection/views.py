from django.http import HttpResponse
from django.shortcuts import render

from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.pages import page
from triage.governance.protection.api import SHORTEST_PERIOD
from triage.governance.protection.models import Erasure, Retention
from triage.governance.protection.retention import waiting_run_for


@page(Can.ADMINISTER)
def data_protection(request: PageRequest) -> HttpResponse:
    context = {
        "retention": Retention.load(),
        "shortest": SHORTEST_PERIOD,
        "run": waiting_run_for(request.user),
        "erasing": Erasure.objects.filter(done=False).exists(),
    }
    return render(request, "protection/data_protection.html", context)
