"""Acknowledging an alert, on a page or by an SMS reply, so that nobody else is called."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Case, Count, Exists, Max, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.http import Http404
from django.utils import timezone

from ingest.models import Message
from lexicons.words import split_words
from triage.accounts.models import User
from triage.categories.access.visibility import is_visible_to, known_categories
from triage.categories.models import Entry, State
from triage.categories.reading.batch import Batch
from triage.core.abilities import Can
from triage.desk.inbox.models import Event
from triage.detection.alerts.models import Alert, Alerts, Call, Notification
from triage.detection.alerts.rota import responders

LONGEST_REPLY = 40
_ENDINGS = [Event.Kind.YES, Event.Kind.DISMISS, Event.Kind.SPAM, Event.Kind.NOT_URGENT]
_YES = "ok|okay|ack|yes|oui|si|wi|sawa|ndiyo|نعم|تم"
# A reply counts only if it says nothing else, since staff can send reports too.
_REPLY = re.compile(rf"(?:(?:{_YES}) ?)?(?:a ?)?(\d{{1,15}})(?: (?:{_YES}))?|{_YES}")


def visible_alerts(user: User) -> Alerts:
    return Alert.objects.filter(is_visible_to(user, "pk"))


def with_answers(user: User, alerts: Alerts) -> QuerySet[Any]:
    """Adds each alert's `state`, and `answered_by` and `answered_at` for whichever way it was answered."""
    same = Alert.objects.filter(pk=OuterRef("pk"))
    endings = Event.objects.filter(
        Q(category=None) | Q(category__in=known_categories(user)), message=OuterRef("pk"), kind__in=_ENDINGS
    ).order_by("-pk")[:1]
    answered = ~Exists(same.unanswered())
    by = Coalesce("acknowledged_by__username", Subquery(endings.values("user__username")))
    return alerts.annotate(
        state=Case(
            When(answered, then=Value("answered")),
            When(Exists(same.recent()), then=Value("open")),
            default=Value("lapsed"),
        ),
        answered_by=Case(When(answered, then=by)),
        answered_by_name=Coalesce("acknowledged_by__full_name", Subquery(endings.values("user__full_name"))),
        answered_at=Case(When(answered, then=Coalesce("acknowledged_at", Subquery(endings.values("at"))))),
    )


def awaiting_answer(alerts: Alerts) -> Q:
    """Notifications that still ask for an answer, judged by these alerts.

    A chase does not end with its alert, or erasing a sender would reveal whose message it was.
    """
    unanswered = alerts.unanswered().filter(calls__notification=OuterRef("pk"))
    return Q(confirmed=False) & (Q(chase__isnull=False) | Q(Exists(unanswered)))


def known_notifications(user: User) -> QuerySet[Notification]:
    """A user sees their own. A supervisor also sees tests, and those whose messages they can all see."""
    alerts = visible_alerts(user)
    calls = Call.objects.filter(
        Exists(alerts.filter(pk=OuterRef("alert"))), notification=OuterRef("pk"), is_chase=False
    )
    known = Q(user=user)
    if user.can(Can.SUPERVISE):
        seen = calls.values("notification").annotate(total=Count("pk")).values("total")
        known |= Q(count=0) | Q(count=Subquery(seen))
    return (
        Notification.objects.filter(known)
        .annotate(acknowledged=Q(confirmed=True) | (Q(Exists(calls)) & ~awaiting_answer(alerts)))
        .select_related("user", "webhook")
        .prefetch_related("deliveries__outgoing")
    )


def alerts_in(user: User, notification: Notification) -> Alerts:
    """A chase never leads to its message, even after a release."""
    return visible_alerts(user).filter(calls__notification=notification, calls__is_chase=False)


def notification_for(user: User, pk: int) -> Notification:
    """It must be the user's own, a test, or about a message that the user may see."""
    found = Notification.objects.filter(pk=pk).first()
    if found and (found.user == user or not found.count or alerts_in(user, found).exists()):
        return found
    raise Http404


def acknowledge(user: User, alerts: Alerts) -> None:
    """The first to answer keeps an alert."""
    alerts.unanswered().update(acknowledged_by=user, acknowledged_at=timezone.now(), due_at=None)


def answer(user: User, notification: Notification) -> None:
    if notification.chase is None:
        acknowledge(user, alerts_in(user, notification))
    else:
        user.notifications.filter(pk=notification.pk).update(confirmed=True)


def replies_among(entries: Sequence[Entry]) -> Iterator[tuple[Entry, User, Notification]]:
    """Texts from staff that answer a notification of theirs. A bare OK answers the latest that is open."""
    for entry in entries:
        message = entry.message
        is_from_a_phone = message.source == Message.Source.GATEWAY and message.sender_id
        if not is_from_a_phone or len(message.text) > LONGEST_REPLY:
            continue
        reply = _REPLY.fullmatch(" ".join(split_words(message.text)))
        if reply and (user := responders().filter(contact__phone=message.sender_id).first()):
            # A notification dated in the future was sent before the clock was set back.
            came_first = Q(created_at__lte=message.received_at) | Q(created_at__gt=timezone.now())
            earlier = (
                user.notifications.filter(came_first)
                .alias(is_open=awaiting_answer(visible_alerts(user)), turn=Max("deliveries"))
                .order_by("-is_open", "-turn")
            )
            if notification := (earlier.filter(pk=reply[1]) if reply[1] else earlier).first():
                yield entry, user, notification


def set_answers_aside(batch: Batch) -> None:
    for entry, _user, _notification in replies_among(batch.entries):
        entry.state = State.DISMISSED


def take_answers(batch: Batch) -> None:
    set_aside = [entry for entry in batch.entries if entry.state != State.OPEN]
    for _entry, user, notification in replies_among(set_aside):
        answer(user, notification)
