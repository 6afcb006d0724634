"""Sends each digest once. The delivery is recorded in the database before anything is sent."""

import logging
from contextlib import closing, suppress
from datetime import date, datetime, timedelta
from smtplib import SMTPRecipientsRefused, SMTPResponseException
from typing import cast

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.db import transaction
from django.utils.translation import gettext as _

from ingest.models import Outgoing, Sender
from ingest.outbox import queue_text, route, why_not
from lexicons.errors import InputError
from triage.outreach.digests.models import Delivery, Digest
from triage.outreach.digests.schedule import next_due_time
from triage.outreach.digests.wording import DigestText, DigestWriter, unsubscribe_url

logger = logging.getLogger(__name__)

BATCH = 200
RETRY_AFTER = timedelta(minutes=10)
KEEP_DELIVERIES = timedelta(days=90)
State = Delivery.State


def send_due(now: datetime) -> int:
    due = Digest.objects.filter(paused=False, due_at__lte=now).exclude(retry_at__gt=now)
    digests = list(due.select_related("sender", "place").defer("place__boundary").order_by("due_at")[:BATCH])
    writer = DigestWriter()
    for digest in digests:
        written = writer.write(digest, now)
        if digest.opted_out:
            _claim_delivery(digest, now, State.SKIPPED, _("The officer has opted out."))
        elif digest.covered_until and digest.covered_until >= written.until:
            _claim_delivery(digest, now, State.SKIPPED, _("These days were in the last digest."))
        elif written.is_empty:
            _claim_delivery(digest, now, State.SKIPPED, _("There was nothing to report."))
        elif digest.sender_id:
            _send_sms(digest, written, now)
        elif not _send_email(digest, written, now):
            due.filter(sender=None).update(retry_at=now + RETRY_AFTER)
            break
    if digests:
        Delivery.objects.filter(at__lt=now - KEEP_DELIVERIES).delete()
    return len(digests)


@transaction.atomic(savepoint=False)
def _claim_delivery(digest: Digest, now: datetime, state: str, reason: str = "") -> Delivery | None:
    """Returns None if another worker was first. It also covers the times missed while the server was down."""
    unclaimed = Digest.objects.filter(pk=digest.pk, due_at=digest.due_at, paused=False)
    if not unclaimed.update(due_at=next_due_time(digest, now), retry_at=None):
        return None
    return Delivery.objects.create(digest=digest, at=now, state=state, reason=reason)


def _mark_covered(digest: Digest, covered_until: date | None, announced_until: datetime) -> None:
    Digest.objects.filter(pk=digest.pk).update(covered_until=covered_until, announced_until=announced_until)


@transaction.atomic
def _send_sms(digest: Digest, written: DigestText, now: datetime) -> None:
    if delivery := _claim_delivery(digest, now, State.SENT):
        try:
            _require_reachable(cast(Sender, digest.sender))
            # Its days count as covered even if the outbox refuses it, or the next preview would reveal that.
            _mark_covered(digest, written.until, written.announced_until)
            delivery.is_confidential = True
            delivery.outgoing = queue_text(digest.sender, written.text, Outgoing.Purpose.BULK)
        except InputError as error:
            delivery.state, delivery.reason = State.FAILED, str(error)[:300]
        delivery.save()


def _require_reachable(sender: Sender) -> None:
    """Any supervisor may learn these reasons, since none depends on a restricted case."""
    if reason := why_not(sender):
        raise InputError(reason)
    route(sender)


def _send_email(digest: Digest, written: DigestText, now: datetime) -> bool:
    """Returns False if the server could not be reached. Nothing was sent, so it is safe to try again."""
    if not settings.EMAIL_ENABLED:
        _claim_delivery(digest, now, State.SKIPPED, _("E-mail is not set up on this server."))
        return True
    connection = get_connection()
    try:
        connection.open()
    except OSError as error:
        logger.warning("Digests wait for the mail server: %s", type(error).__name__)
        return False
    # An error while closing the connection does not affect the delivery.
    with suppress(OSError), closing(connection):
        with transaction.atomic():
            if not (delivery := _claim_delivery(digest, now, State.UNKNOWN)):
                return True
            _mark_covered(digest, written.until, written.announced_until)
        headers = {
            "List-Unsubscribe": f"<{unsubscribe_url(digest)}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",  # RFC 8058
        }
        try:
            EmailMessage(
                written.subject, written.text, to=[digest.email], headers=headers, connection=connection
            ).send()
            delivery.state = State.SENT
        except (SMTPRecipientsRefused, SMTPResponseException):
            delivery.state, delivery.reason = State.FAILED, _("The mail server refused it.")
            _mark_covered(digest, digest.covered_until, digest.announced_until)  # The next one covers it.
        except OSError:
            delivery.reason = _("The mail server did not answer. It may have been sent.")
        delivery.save()
    return True
