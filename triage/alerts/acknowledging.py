"""Someone takes an alert, on a page or by a reply, and nobody else is called."""

import re
from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from ingest.models import Message
from lexicons.words import split_words
from triage.accounts.models import User
from triage.alerts.models import Alert, Call, Notification
from triage.alerts.rota import responders
from triage.categories.access import visible_messages
from triage.categories.models import Entry
from triage.core.abilities import Can

LONGEST_REPLY = 40
_YES = "ok|okay|ack|yes|oui|si|wi|sawa|ndiyo|نعم|تم"
# Only a reply that says nothing else: staff can report things too.
_REPLY = re.compile(rf"(?:(?:{_YES}) ?)?(?:a ?)?(\d{{1,15}})(?: (?:{_YES}))?|{_YES}")


def visible_alerts(user: User) -> QuerySet[Alert]:
    return Alert.objects.filter(Exists(visible_messages(user).filter(pk=OuterRef("pk"))))


def known_notifications(user: User) -> QuerySet[Notification]:
    """One's own; for a supervisor, also those that tell only of messages which they may see."""
    calls = Call.objects.filter(notification=OuterRef("pk"))
    hidden = calls.filter(~Exists(visible_messages(user).filter(pk=OuterRef("alert"))))
    known = Q(user=user) | Q(~Exists(hidden)) if user.can(Can.SUPERVISE) else Q(user=user)
    return (
        Notification.objects.filter(known)
        .select_related("user", "webhook")
        .prefetch_related("deliveries__outgoing")
    )


def alerts_in(user: User, notification: Notification) -> QuerySet[Alert]:
    return visible_alerts(user).filter(calls__notification=notification)


def notification_for(user: User, pk: int) -> Notification:
    """One's own, a test, or one that tells of a message which the user may see."""
    found = Notification.objects.filter(pk=pk).first()
    if found and (found.user == user or not found.count or alerts_in(user, found).exists()):
        return found
    raise Http404


def acknowledge(user: User, alerts: QuerySet[Alert]) -> None:
    """The first to answer keeps an alert."""
    with transaction.atomic():
        told = list(Call.objects.filter(alert__in=alerts).values_list("notification", flat=True).distinct())
        alerts.filter(acknowledged_at=None).update(
            acknowledged_by=user, acknowledged_at=timezone.now(), due_at=None
        )
        unanswered = Call.objects.filter(notification=OuterRef("pk"), alert__acknowledged_at=None)
        Notification.objects.filter(~Exists(unanswered), pk__in=told).update(acknowledged=True)


def replies_among(entries: Sequence[Entry]) -> Iterator[tuple[Entry, User, Notification]]:
    """Texts from staff that answer a notification of theirs. A bare OK answers the latest that is open."""
    for entry in entries:
        message = entry.message
        if (
            len(message.text) > LONGEST_REPLY
            or message.source != Message.Source.GATEWAY
            or not message.sender_id
        ):
            continue
        reply = _REPLY.fullmatch(" ".join(split_words(message.text)))
        if reply and (user := responders().filter(contact__phone=message.sender_id).first()):
            earlier = user.notifications.filter(created_at__lte=message.received_at).order_by(
                "acknowledged", "-pk"
            )
            if notification := (earlier.filter(pk=reply[1]) if reply[1] else earlier).first():
                yield entry, user, notification
