from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from ingest.models import random_token
from triage.accounts.requests import PageRequest
from triage.categories.access.visibility import audit_held
from triage.core.abilities import Can
from triage.core.pages import page
from triage.outreach.announcements.models import Group
from triage.outreach.polls import api
from triage.outreach.polls.models import Poll
from triage.outreach.polls.replies import Kind, count_replies, replies_to
from triage.outreach.polls.results import results_of

PAGE_SIZE = 20


@page(Can.READ)
def all_polls(request: PageRequest) -> HttpResponse:
    shown = Paginator(Poll.objects.all(), PAGE_SIZE).get_page(request.GET.get("page"))
    counts = count_replies(request.user, list(shown))
    context = {"page": shown, "polls": [(poll, counts[poll.pk]) for poll in shown]}
    return render(request, "polls/list.html", context)


@page(Can.SUPERVISE)
def new_poll(request: PageRequest) -> HttpResponse:
    context = {
        "send": "record" not in request.GET,
        "groups": Group.objects.all(),
        "key": random_token(),
        "hours": api.DEFAULT_HOURS,
        "max_hours": api.MAX_HOURS,
        "max_length": api.MAX_QUESTION_LENGTH,
    }
    return render(request, "polls/new.html", context)


@page(Can.READ)
def one_poll(request: PageRequest, pk: int) -> HttpResponse:
    poll = get_object_or_404(Poll, pk=pk)
    counts = count_replies(request.user, [poll])[pk]
    kind = request.GET.get("kind", "")
    if kind not in Kind.values:
        kind = Kind.OFF_TOPIC if counts[Kind.OFF_TOPIC] else Kind.ON_TOPIC
    shown = Paginator(replies_to(request.user, poll, kind), PAGE_SIZE).get_page(request.GET.get("page"))
    results, names = results_of(request.user, poll), [*poll.choices, _("No choice")]
    context = {
        "poll": poll,
        "results": results,
        "tables": [(table, list(zip(names, table.rows, strict=False))) for table in results.fields],
        "counts": counts,
        "tabs": [(value, label, counts[value]) for value, label in Kind.choices],
        "kind": kind,
        "page": shown,
        "held": audit_held(request.user, [reply.pk for reply in shown]),
    }
    return render(request, "polls/poll.html", context)
