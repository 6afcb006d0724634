"""E-mail and webhooks. Each attempt is recorded before it starts, and no transaction spans one."""

import base64
import hmac
import json
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from ingest.crypto import encrypt, keyed_hash
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.models import Category
from triage.detection.alerts.models import UNFINISHED, Channel, Delivery, Notification, Webhook
from triage.detection.alerts.notifying import headline, whom_to_chase
from triage.detection.alerts.rota import contact_of
from triage.governance.team.models import AccessNotice
from triage.governance.team.notices import announce

RETRIES = [timedelta(seconds=seconds) for seconds in (15, 60, 300, 900, 1800)]
AT_ONCE = 10
MOST_WEBHOOKS = 10
TIMEOUT_SECONDS = 4
MOST_IDS = 100
SECRET_PREFIX = "whsec_"

Attempt = Callable[[], str]  # Gives what went wrong, or "". It runs in a thread, without the database.


def add_webhook(by: User, url: str, category: Category | None) -> Webhook:
    if Webhook.objects.count() >= MOST_WEBHOOKS:
        raise InputError(_("There can be up to %d webhooks.") % MOST_WEBHOOKS)
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    with transaction.atomic():
        webhook = Webhook.objects.create(
            url_encrypted=encrypt(url), secret_encrypted=encrypt(secret), category=category
        )
        audit(by, "alert webhook added", f"{webhook} {category or ''}".strip())
        announce(AccessNotice.Kind.WEBHOOK, [category] if category else [], by)
    return webhook


def send_due(channel: Channel) -> int:
    now = timezone.now()
    is_due = Q(due_at__lte=now) | Q(due_at__gt=now + 2 * max(RETRIES))  # The clock may have been set back.
    waiting = Delivery.objects.filter(is_due, channel=channel).order_by("attempts", "due_at")
    due = list(waiting.select_related("notification__user__contact", "notification__webhook")[:AT_ONCE])
    if not due:
        return 0
    for delivery in due:
        delivery.due_at = now + RETRIES[delivery.attempts] if delivery.attempts < len(RETRIES) else None
        delivery.attempts += 1
        delivery.error = UNFINISHED
    Delivery.objects.bulk_update(due, ["due_at", "attempts", "error"])
    prepare = _email if channel == Channel.EMAIL else _post
    attempts = [prepare(delivery.notification) for delivery in due]
    with ThreadPoolExecutor(len(due)) as pool:  # One slow server must not hold up the others.
        for delivery, error in zip(due, pool.map(_outcome, attempts), strict=True):
            Delivery.objects.filter(pk=delivery.pk).update(
                error=error, due_at=delivery.due_at if error else None
            )
    return len(due)


def _outcome(attempt: Attempt) -> str:
    try:
        return attempt()
    except Exception as error:  # Its text could hold an address or a secret, so only its kind is kept.
        return f"It could not be sent ({type(error).__name__})."


def _email(notification: Notification) -> Attempt:
    assert notification.user
    with translation.override(contact_of(notification.user).language):
        is_chase = notification.chase is not None
        lead = whom_to_chase(notification) if is_chase else _("Open this link to read and acknowledge it:")
        body = f"{lead}\n\n{notification.link}\n"
        headers = {"Auto-Submitted": "auto-generated"}
        email = EmailMessage(headline(notification), body, to=[notification.user.email], headers=headers)
    return lambda: "" if email.send() else "There is no address."


def _post(notification: Notification) -> Attempt:
    assert notification.webhook
    message_ids = notification.calls.order_by("alert").values_list("alert", flat=True)[:MOST_IDS]
    payload = {
        "type": "alert.raised" if notification.count else "alert.test",
        "timestamp": notification.created_at.isoformat(),
        "text": f"{headline(notification)} {notification.link}",
        "data": {
            "reference": notification.reference,
            "url": notification.link,
            "count": notification.count,
            "messages": list(message_ids),
        },
    }
    event_id = "msg_" + keyed_hash("notification", f"{notification.pk} {notification.created_at.timestamp()}")
    return partial(
        _send_signed, notification.webhook.url, notification.webhook.secret, event_id, json.dumps(payload)
    )


def _send_signed(url: str, secret: str, event_id: str, body: str) -> str:
    """Signed in the Standard Webhooks scheme. Redirects are not followed, and the answer is not read."""
    import httpx

    timestamp = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    signature = base64.b64encode(
        hmac.digest(key, f"{event_id}.{timestamp}.{body}".encode(), "sha256")
    ).decode()
    headers = {
        "content-type": "application/json",
        "webhook-id": event_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{signature}",
    }
    with httpx.stream("POST", url, content=body, headers=headers, timeout=TIMEOUT_SECONDS) as response:
        return "" if response.is_success else f"The server answered {response.status_code}."
