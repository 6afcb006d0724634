from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from triage.accounts.models import Organisation, Team, User
from triage.accounts.requests import PageRequest
from triage.categories.models import Category
from triage.core.abilities import Can, Role
from triage.core.api import PAGE_SIZE, OffsetSerializer, validated
from triage.core.pages import page
from triage.governance.team.audit_log import readable_detail, readable_events
from triage.governance.team.notices import notices_for
from triage.governance.team.regional import countries, describe_settings, time_zones
from triage.governance.team.serializers import AuditFilterSerializer
from triage.governance.team.staff import people


def _choices() -> dict[str, Any]:
    categories = Category.objects.all()
    return {
        "roles": Role.choices,
        "teams": Team.objects.all(),
        "open_categories": [category for category in categories if not category.restricted],
        "restricted_categories": [category for category in categories if category.restricted],
    }


@page(Can.ADMINISTER)
def team(request: PageRequest) -> HttpResponse:
    context = {"people": people(), "organisation": Organisation.load()}
    return render(request, "team/team.html", _choices() | context)


@page(Can.ADMINISTER)
def new_person(request: PageRequest) -> HttpResponse:
    return render(request, "team/new_person.html", _choices() | {"person": User(role=Role.ANALYST)})


@page(Can.ADMINISTER)
def person(request: PageRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(people(), pk=pk)
    chosen = found.categories.all()
    has_no_open_queue = found.is_limited and all(category.restricted for category in chosen)
    context = {"person": found, "chosen": chosen, "has_no_open_queue": has_no_open_queue}
    return render(request, "team/person.html", _choices() | context)


@page(Can.ADMINISTER)
def regional_settings(request: PageRequest) -> HttpResponse:
    context = {
        "countries": countries(),
        "time_zones": time_zones(),
        "organisation": Organisation.load(),
    }
    return render(request, "team/regional.html", context | describe_settings())


@page(Can.SIGN_IN)
def access_notices(request: PageRequest) -> HttpResponse:
    return render(request, "team/notices.html", {"access_notices": notices_for(request.user)})


@page(Can.SUPERVISE)
def audit_log(request: PageRequest) -> HttpResponse:
    start = validated(OffsetSerializer, request.GET)["offset"]
    matching = readable_events(request.user, **validated(AuditFilterSerializer, request.GET))
    events = list(matching[start : start + PAGE_SIZE + 1])
    context = {
        "events": [(event, readable_detail(event)) for event in events[:PAGE_SIZE]],
        "next_offset": start + PAGE_SIZE if len(events) > PAGE_SIZE else None,
        "usernames": User.objects.values_list("username", flat=True),
        "actions": readable_events(request.user)
        .order_by("action")
        .values_list("action", flat=True)
        .distinct(),
    }
    return render(request, "team/audit.html", context)
