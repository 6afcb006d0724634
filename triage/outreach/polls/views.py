from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest.models import random_token
from triage.accounts.requests import PageRequest
from triage.analysis.reports.layout import percent
from triage.categories.access.visibility import audit_held
from triage.core.abilities import Can
from triage.core.api import IdField, validated
from triage.core.pages import page
from triage.outreach.announcements.models import Group
from triage.outreach.polls import api
from triage.outreach.polls.models import Poll
from triage.outreach.polls.replies import Unsettled, count_replies, replies_to
from triage.outreach.polls.results import results_of
from triage.outreach.polls.standing import Kind

PAGE_SIZE = 20
FOLLOWING = 5
MOST_SKIPPED = 300  # They must fit in an address. Earlier ones come up again.
CHOICE_KEYS = "123456789abc"


class PositionSerializer(serializers.Serializer):
    # Ids and not a count, since colleagues settle replies meanwhile.
    skipped = serializers.RegexField(r"^[0-9]{1,15}(\.[0-9]{1,15})*$", allow_blank=True, default="")
    undone = IdField(default=0)  # This reply is shown again, even if it stands among the skipped.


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
    tables = []
    for table in results.fields:
        rows: list[tuple[str, list]] = list(zip(names, table.rows, strict=False))
        if any(rates := results.response_rates[table.field.slug]):
            rows.append((_("Response rate"), [*map(percent, rates)]))
        tables.append((table, rows))
    context = {
        "poll": poll,
        "results": results,
        "tables": tables,
        "counts": counts,
        "tabs": [(value, label, counts[value]) for value, label in Kind.choices],
        "kind": kind,
        "page": shown,
        "held": audit_held(request.user, [reply.pk for reply in shown]),
    }
    return render(request, "polls/poll.html", context)


@page(Can.DECIDE)
def settle(request: PageRequest, pk: int) -> HttpResponse:
    user, poll = request.user, get_object_or_404(Poll, pk=pk)
    waiting, asked = Unsettled(user, poll), validated(PositionSerializer, request.GET)
    skipped = [int(pk) for pk in asked["skipped"].split(".") if pk][-MOST_SKIPPED:]
    waiting.pass_over(set(skipped), asked["undone"])
    shown = waiting[: 1 + FOLLOWING]
    last = replies_to(user, poll).filter(ruled_by=user).order_by("-ruled_at").first()
    context = {
        "poll": poll,
        "reply": shown[0] if shown else None,
        "following": shown[1:],
        "total": waiting.total,
        "skipped": ".".join(map(str, skipped)),
        "choices": list(zip(CHOICE_KEYS, poll.choices, strict=False)),
        "last": last,
        "held": audit_held(user, [reply.pk for reply in [*shown, last] if reply]),
    }
    return render(request, "polls/settle.html", context)
