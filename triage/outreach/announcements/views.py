from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from ingest.models import random_token
from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.pages import page
from triage.desk.inbox.queries import parse_filters
from triage.detection.places.atlas import current_atlas
from triage.outreach.announcements.from_view import named_groups, writers_in
from triage.outreach.announcements.groups import groups_with_sizes, members_of
from triage.outreach.announcements.mailings.accounts import account_of
from triage.outreach.announcements.models import Announcement, AnnouncementSettings, Group, Mailing, Policy

PAGE_SIZE = 30


@page(Can.SUPERVISE)
def announcements(request: PageRequest) -> HttpResponse:
    posted = Paginator(Announcement.objects.select_related("author"), PAGE_SIZE)
    context = {
        "groups": groups_with_sizes(),
        "chosen": request.GET.get("group", ""),
        "key": random_token(),
        "policies": Policy.choices,
        "policy": AnnouncementSettings.load().policy,
        "page": posted.get_page(request.GET.get("page")),
    }
    return render(request, "announcements/announcements.html", context)


@page(Can.SUPERVISE)
def account(request: PageRequest, pk: int) -> HttpResponse:
    """The part of a page that follows a mailing while its texts are queued."""
    found = account_of(request.user, get_object_or_404(Mailing, pk=pk).subject)
    return render(request, "announcements/account.html", {"account": found})


@page(Can.SUPERVISE)
def groups(request: PageRequest) -> HttpResponse:
    context = {"groups": groups_with_sizes(), "has_places": bool(current_atlas().sites)}
    return render(request, "announcements/groups.html", context)


@page(Can.SUPERVISE)
def group(request: PageRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Group, pk=pk)
    members = Paginator(found.memberships.select_related("sender"), PAGE_SIZE)
    context = {
        "group": found,
        "shows_members": found.shows_members_to(request.user),
        "page": members.get_page(request.GET.get("page")),
        "inside": members_of(found).count() - members.count,
    }
    return render(request, "announcements/group.html", context)


@page(Can.SUPERVISE)
def from_view(request: PageRequest) -> HttpResponse:
    filters = parse_filters(request.GET)
    context = {
        "people": writers_in(request.user, filters).count(),
        "filters": {name: value for name, value in request.GET.items() if hasattr(filters, name)},
        "groups": named_groups(),
    }
    return render(request, "announcements/from_view.html", context)
