"""Turns waiting calls into notifications: one for each message, or a summary in a flood."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ingest.models import Outgoing
from ingest.outbox import queue_text
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.alerts.models import Alert, Call, Channel, Delivery, Notification, Webhook
from triage.alerts.rota import contact_of, obstacles_for, responders
from triage.alerts.routing import may_hear
from triage.core.wakeups import wake

# The pause after a notification, by how many the recipient has left unanswered within FLOOD_WINDOW.
FLOOD_WINDOW = timedelta(minutes=15)
PAUSES = [timedelta(minutes=minutes) for minutes in (0, 0, 0, 1, 4, 10)]
TEXT_LIFETIME = timedelta(hours=2)
STEP = 2000


def notify_waiting() -> int:
    waiting = list(Call.objects.filter(notification=None).values_list("user", "webhook").distinct())
    if not waiting:
        return 0
    user_ids, webhook_ids = zip(*waiting, strict=True)
    recipients: list[User | Webhook] = [
        *User.objects.filter(pk__in=user_ids).select_related("contact__phone"),
        *Webhook.objects.filter(pk__in=webhook_ids),
    ]
    now = timezone.now()
    ready = [recipient for recipient in recipients if _has_rested(recipient, now)]
    for recipient in ready:
        _notify(recipient)
    return len(ready)


def _has_rested(recipient: User | Webhook, now: datetime) -> bool:
    unanswered = recipient.notifications.filter(acknowledged=False, created_at__gt=now - FLOOD_WINDOW)
    times = list(unanswered.values_list("created_at", flat=True)[: len(PAUSES) - 1])
    return not times or now >= times[0] + PAUSES[len(times)]


def _notify(recipient: User | Webhook) -> None:
    """Calls that waited are checked again: the message may have been dealt with, or hidden from them."""
    whose = {"user" if isinstance(recipient, User) else "webhook": recipient}
    waiting = Call.objects.filter(notification=None, **whose)
    alert_ids = list(waiting.values_list("alert", flat=True))
    can_answer = isinstance(recipient, Webhook) or responders().filter(pk=recipient.pk).exists()
    wanted: set[int] = set()
    for part in _parts(alert_ids) if can_answer else ():
        still_open = Alert.objects.open().filter(pk__in=part).values_list("pk", flat=True)
        wanted |= may_hear(recipient, list(still_open))
    with transaction.atomic():
        for part in _parts(sorted(set(alert_ids) - wanted)):
            waiting.filter(alert__in=part).delete()
            Alert.objects.filter(pk__in=part).update(due_at=timezone.now())
        if wanted:
            notification = Notification.objects.create(count=len(wanted), created_at=timezone.now(), **whose)
            # Only this job adds calls, so those that are left are the wanted ones.
            waiting.update(notification=notification)
            if not deliver(notification):
                Alert.objects.filter(calls__notification=notification).update(due_at=timezone.now())


def _parts(ids: list[int]) -> Iterator[list[int]]:
    return (ids[start : start + STEP] for start in range(0, len(ids), STEP))


def send_test(recipient: User | Webhook) -> Notification:
    """A notification of no message, by every channel that a real one would take."""
    if recipient.notifications.filter(count=0, created_at__gt=timezone.now() - timedelta(minutes=1)).exists():
        raise InputError(_("A test went less than a minute ago."))
    with transaction.atomic():
        # Counted as answered, so that tests never hold back a real alert.
        notification = recipient.notifications.create(count=0, acknowledged=True)
        if not deliver(notification):
            raise InputError(" ".join(notification.deliveries.values_list("error", flat=True)))
    return notification


def deliver(notification: Notification) -> bool:
    """Start it on each channel. False if there is no way to reach the recipient."""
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


def _text(notification: Notification, user: User) -> bool:
    contact = contact_of(user)
    with translation.override(contact.language):
        reply = _("Reply OK %s if you take it.") % notification.reference
        text = " ".join([headline(notification), notification.link, reply])
    delivery = Delivery(notification=notification, channel=Channel.SMS)
    try:
        expiry = timezone.now() + TEXT_LIFETIME
        delivery.outgoing = queue_text(contact.phone, text, Outgoing.Purpose.ALERT, expires_at=expiry)
    except InputError as error:
        delivery.error = str(error)
    delivery.save()
    return not delivery.error


def headline(notification: Notification) -> str:
    """It may show on a locked phone, so it names no category either."""
    values = {"reference": notification.reference, "count": notification.count}
    if not notification.count:
        return _("Alert %(reference)s: this is a test.") % values
    return (
        ngettext(
            "Alert %(reference)s: %(count)d urgent message waits.",
            "Alert %(reference)s: %(count)d urgent messages wait.",
            notification.count,
        )
        % values
    )
