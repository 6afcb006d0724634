from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.dates import WEEKDAYS_ABBR

from ingest.regional import local_zone
from ranking.urgency.roc import FEWEST_OF_EACH, POLICIES
from triage.accounts.models import User
from triage.accounts.requests import PageRequest
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.core.pages import page
from triage.detection.alerts import acknowledging, notifying, policy, rota
from triage.detection.alerts.models import (
    LINKED_ONE_BY_ONE,
    Channel,
    Level,
    Notification,
    UrgencySettings,
    Webhook,
    in_trouble,
)

NOTIFICATIONS_SHOWN = 20


@page(Can.SUPERVISE)
def urgency(request: PageRequest) -> HttpResponse:
    review = policy.review(request.user)
    named = [choice for choice in review.choices if choice.policy in POLICIES]
    context = {
        "review": review,
        "path": " ".join("{:.1f},{:.1f}".format(*_chart_point(*point)) for point in review.curve),
        "dots": [_chart_point(choice.false_alarms, choice.misses) for choice in named],
        "here": _chart_point(review.current.false_alarms, review.current.misses),
        "sample": ",".join(map(str, review.sample)),
        "fewest": FEWEST_OF_EACH,
    }
    return render(request, "alerts/urgency.html", context)


def _chart_point(false_alarms: float | None, misses: float | None) -> tuple[float, float]:
    """Returns a point on the chart, which is 200 units square with the best corner at the top left."""
    return round(200 * (false_alarms or 0), 1), round(200 * (misses or 0), 1)


def _people(users: Iterable[User]) -> Iterator[dict[str, Any]]:
    for user, obstacles in rota.obstacles_for(users).items():
        contact = rota.contact_of(user)
        yield {
            "user": user,
            "contact": contact,
            "phone_ending": contact.phone.number[-3:] if contact.phone else "",
            "no_sms": obstacles[Channel.SMS],
            "no_email": obstacles[Channel.EMAIL],
        }


def _latest(notifications: QuerySet[Notification]) -> QuerySet[Notification]:
    """Recent failures come first, since a banner leads here to show them."""
    ordered = notifications.alias(is_troubled=in_trouble()).order_by("-is_troubled", "-created_at")
    return ordered[:NOTIFICATIONS_SHOWN]


@page(Can.SUPERVISE)
def rota_page(request: PageRequest) -> HttpResponse:
    now = timezone.now()
    gap, shifts = rota.next_gap(now), list(rota.rota())
    people = list(_people(rota.responders()))
    tested = set(Notification.objects.filter(count=0).values_list("user", flat=True))
    context = {
        "shifts": shifts,
        "running": [shift for shift in shifts if shift.covers(now)],
        "unreachable": [person["user"] for person in people if person["no_sms"] and person["no_email"]],
        "untested": {shift.user_id for shift in shifts} - tested,
        "gap": gap if gap != now else None,
        "people": people,
        "categories": Category.objects.all(),
        "levels": Level.choices,
        "weekdays": WEEKDAYS_ABBR.items(),
        "time_zone": local_zone().key,
        "escalate_minutes": UrgencySettings.load().escalate_minutes,
        "webhooks": Webhook.objects.select_related("category"),
        "notifications": _latest(acknowledging.known_notifications(request.user)),
    }
    return render(request, "alerts/rota.html", context)


@page(Can.DECIDE)
def mine(request: PageRequest) -> HttpResponse:
    notifications = acknowledging.known_notifications(request.user).filter(user=request.user)
    context = {
        "person": next(_people([request.user])),
        "shifts": rota.rota().filter(user=request.user),
        "notifications": _latest(notifications),
    }
    return render(request, "alerts/mine.html", context)


@page(Can.DECIDE)
def notification(request: PageRequest, pk: int) -> HttpResponse:
    """Opening the link acknowledges nothing: mail scanners and link previews open links too."""
    found = acknowledging.notification_for(request.user, pk)
    alerts = acknowledging.alerts_in(request.user, found)
    count = alerts.count()
    ids = ",".join(map(str, alerts.values_list("pk", flat=True))) if count <= LINKED_ONE_BY_ONE else ""
    context = {
        "notification": found,
        "count": count,
        "whom_to_chase": notifying.whom_to_chase(found) if found.chase is not None else "",
        "is_open": alerts.unanswered().exists(),
        "taken": acknowledging.with_answers(request.user, alerts).first(),
        "inbox": reverse("inbox:inbox") + (f"?ids={ids}" if ids else "?lane=urgent"),
    }
    return render(request, "alerts/notification.html", context)
