"""Turns waiting calls into notifications: one for each message, or a summary in a flood."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, Min, OuterRef
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ingest.models import Gateway, Outgoing
from ingest.outbox import can_send, queue_text
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.core.wakeups import wake
from triage.detection.alerts.acknowledging import awaiting_answer, visible_alerts
from triage.detection.alerts.models import (
    Alert,
    Call,
    Channel,
    Delivery,
    Notification,
    Webhook,
    has_failed,
    unused_reference,
)
from triage.detection.alerts.raising import reroute
from triage.detection.alerts.rota import contact_of, obstacles_for, responders
from triage.detection.alerts.routing import cleared_for, readable_by

# The pause after a notification, by how many the recipient has left unanswered within FLOOD_WINDOW.
FLOOD_WINDOW = timedelta(minutes=15)
PAUSES = [timedelta(minutes=minutes) for minutes in (0, 0, 0, 1, 4, 10)]
TEXT_LIFETIME = timedelta(hours=2)
STEP = 2000
NAMES_TO_CHASE = 3


def notify_waiting() -> int:
    waiting = Call.objects.filter(notification=None).select_related("user__contact__phone", "webhook")
    if not waiting.exists():
        return 0  # This is asked four times a second, and the next query is slow to build.
    kinds = waiting.values("user", "webhook", "is_chase").annotate(first=Min("pk")).values("first")
    now, told = timezone.now(), 0
    for call in waiting.filter(pk__in=kinds):
        recipient = call.user or call.webhook
        if recipient and _pause_is_over(recipient, call.is_chase, now):
            _notify(recipient, call.is_chase)
            told += 1
    return told


def _pause_is_over(recipient: User | Webhook, is_chase: bool, now: datetime) -> bool:
    """Chases are counted separately, so that they never hold back an alert that the supervisor can act on."""
    alerts = visible_alerts(recipient) if isinstance(recipient, User) else Alert.objects.all()
    unanswered = recipient.notifications.filter(
        awaiting_answer(alerts), chase__isnull=not is_chase, created_at__range=(now - FLOOD_WINDOW, now)
    )
    times = list(unanswered.values_list("created_at", flat=True)[: len(PAUSES) - 1])
    return not times or now >= times[0] + PAUSES[len(times)]


def _notify(recipient: User | Webhook, is_chase: bool) -> None:
    """Calls that waited are checked again: the message may have been dealt with, hidden or released."""
    whose = {"user" if isinstance(recipient, User) else "webhook": recipient}
    waiting = Call.objects.filter(notification=None, is_chase=is_chase, **whose)
    alert_ids = list(waiting.values_list("alert", flat=True))
    can_answer = isinstance(recipient, Webhook) or responders().filter(pk=recipient.pk).exists()
    wanted: set[int] = set()
    for part in _batches(alert_ids) if can_answer else ():
        still_open = set(Alert.objects.open().filter(pk__in=part).values_list("pk", flat=True))
        heard = readable_by(recipient, still_open)
        wanted |= still_open - heard if is_chase else heard
    # A chase does not say how many messages wait.
    content = {"count": 1, "chase": _names_to_chase(wanted)} if is_chase else {"count": len(wanted)}
    with transaction.atomic():
        for part in _batches(sorted(set(alert_ids) - wanted)):
            waiting.filter(alert__in=part).delete()
            reroute(Alert.objects.filter(pk__in=part))
        if wanted:
            notification = recipient.notifications.create(pk=unused_reference(), **content)
            # Only this job adds calls, so those that are left are the wanted ones.
            waiting.update(notification=notification)
            deliver(notification)


def _names_to_chase(alert_ids: set[int]) -> list[str]:
    """Those who were called come first."""
    latest = sorted(alert_ids)[-STEP:]
    called = set(Call.objects.filter(alert__in=latest).values_list("user", flat=True))
    people = sorted(cleared_for(latest), key=lambda user: (user.pk not in called, user.username))
    return [str(user) for user in people[:NAMES_TO_CHASE]]


def handle_failed_deliveries() -> int:
    """When no channel reaches someone, another gateway is tried or, if none is left, the next person."""
    failures = Delivery.objects.filter(has_failed(), pk=OuterRef("pk"))
    working = Delivery.objects.filter(notification=OuterRef("pk")).exclude(Exists(failures))
    calls = Call.objects.filter(status=Call.Status.MADE, user__isnull=False, alert__in=Alert.objects.open())
    failed = Notification.objects.filter(~Exists(working), pk__in=calls.values("notification"))
    notifications = list(failed.select_related("user__contact__phone"))
    for notification in notifications:
        with transaction.atomic():
            if not _text_by_another_gateway(notification):
                notification.calls.filter(status=Call.Status.MADE).update(status=Call.Status.FAILED)
                reroute(Alert.objects.filter(calls__notification=notification))
    return len(notifications)


def _text_by_another_gateway(notification: Notification) -> bool:
    tried = notification.deliveries.exclude(outgoing=None).values("outgoing__gateway")
    others = Gateway.objects.exclude(pk__in=tried).order_by("pk") if tried.exists() else []
    gateway = next(filter(can_send, others), None)
    return bool(gateway and notification.user and _text(notification, notification.user, gateway))


def _batches(ids: list[int]) -> Iterator[list[int]]:
    return (ids[start : start + STEP] for start in range(0, len(ids), STEP))


def send_test(recipient: User | Webhook) -> Notification:
    """Sends a notification about no message, by every channel that a real one would use."""
    if recipient.notifications.filter(count=0, created_at__gt=timezone.now() - timedelta(minutes=1)).exists():
        raise InputError(_("A test went less than a minute ago."))
    with transaction.atomic():
        # It counts as answered, so that tests never hold back a real alert.
        notification = recipient.notifications.create(pk=unused_reference(), count=0, confirmed=True)
        if not deliver(notification):
            raise InputError(" ".join(notification.deliveries.values_list("error", flat=True)))
    return notification


def deliver(notification: Notification) -> bool:
    """Starts sending on each channel. Returns False if there is no way to reach the recipient."""
    user, now = notification.user, timezone.now()
    if user is None:
        notification.deliveries.create(channel=Channel.WEBHOOK, due_at=now)
        wake("alerts.post_webhooks")
        return True
    obstacles = obstacles_for([user])[user]
    if all(obstacles.values()):
        Delivery.objects.bulk_create(
            Delivery(notification=notification, channel=channel, error=why)
            for channel, why in obstacles.items()
        )
        return False
    by_email = not obstacles[Channel.EMAIL]
    if by_email:
        notification.deliveries.create(channel=Channel.EMAIL, due_at=now)
        wake("alerts.send_emails")
    return (not obstacles[Channel.SMS] and _text(notification, user)) or by_email


def _text(notification: Notification, user: User, gateway: Gateway | None = None) -> bool:
    contact = contact_of(user)
    with translation.override(contact.language):
        if notification.chase is None:
            rest = [notification.link, _("Reply OK %s if you take it.") % notification.reference]
        else:
            rest = [whom_to_chase(notification)]
        text = " ".join([headline(notification), *rest])
    delivery = Delivery(notification=notification, channel=Channel.SMS)
    try:
        expiry = timezone.now() + TEXT_LIFETIME
        delivery.outgoing = queue_text(
            contact.phone, text, Outgoing.Purpose.ALERT, expires_at=expiry, gateway=gateway
        )
    except InputError as error:
        delivery.error = str(error)
    delivery.save()
    return not delivery.error


def whom_to_chase(notification: Notification) -> str:
    if not notification.chase:
        return _("Nobody is cleared to read it. An admin must clear someone.")
    return _("Please contact: %s.") % ", ".join(notification.chase)


def headline(notification: Notification) -> str:
    """It may show on a locked phone, so it names no category either."""
    values = {"reference": notification.reference, "count": notification.count}
    if not notification.count:
        return _("Alert %(reference)s: this is a test.") % values
    if notification.chase is not None:
        return _("Alert %(reference)s: a restricted urgent message waits unanswered.") % values
    text = ngettext(
        "Alert %(reference)s: %(count)d urgent message waits.",
        "Alert %(reference)s: %(count)d urgent messages wait.",
        notification.count,
    )
    return text % values
