"""Sends each digest once. Its turn is used up in the database before anything can leave."""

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
from triage.outreach.digests.schedule import next_turn
from triage.outreach.digests.wording import Letter, Writer, unsubscribe_url

logger = logging.getLogger(__name__)

BATCH = 200
RETRY_AFTER = timedelta(minutes=10)
KEEP_DELIVERIES = timedelta(days=90)
State = Delivery.State


def send_due(now: datetime) -> int:
    due = Digest.objects.filter(paused=False, due_at__lte=now).exclude(retry_at__gt=now)
    digests = list(due.select_related("sender", "place").defer("place__boundary").order_by("due_at")[:BATCH])
    writer = Writer()
    for digest in digests:
        letter = writer.letter(digest, now)
        if digest.opted_out:
            _skip(digest, now, _("The officer has opted out."))
        elif digest.covered_until and digest.covered_until >= letter.until:
            _skip(digest, now, _("These days were in the last digest."))
        elif letter.is_empty:
            _skip(digest, now, _("There was nothing to report."))
        elif digest.sender_id:
            _text(digest, letter, now)
        elif not _mail(digest, letter, now):
            due.filter(sender=None).update(retry_at=now + RETRY_AFTER)
            break
    if digests:
        Delivery.objects.filter(at__lt=now - KEEP_DELIVERIES).delete()
    return len(digests)


def _take_turn(digest: Digest, now: datetime, state: str, reason: str = "") -> Delivery | None:
    """None if another worker took it. Turns missed while the server was down become this one."""
    same_turn = Digest.objects.filter(pk=digest.pk, due_at=digest.due_at, paused=False)
    if not same_turn.update(due_at=next_turn(digest, now), retry_at=None):
        return None
    return Delivery.objects.create(digest=digest, at=now, state=state, reason=reason)


def _mark_told(digest: Digest, covered_until: date | None, announced_until: datetime) -> None:
    Digest.objects.filter(pk=digest.pk).update(covered_until=covered_until, announced_until=announced_until)


@transaction.atomic
def _skip(digest: Digest, now: datetime, reason: str) -> None:
    _take_turn(digest, now, State.SKIPPED, reason)


@transaction.atomic
def _text(digest: Digest, letter: Letter, now: datetime) -> None:
    if delivery := _take_turn(digest, now, State.SENT):
        try:
            _require_reachable(cast(Sender, digest.sender))
            # Its days count as covered even if the outbox refuses it, or the next preview would reveal that.
            _mark_told(digest, letter.until, letter.announced_until)
            delivery.is_confidential = True
            delivery.outgoing = queue_text(digest.sender, letter.text, Outgoing.Purpose.BULK)
        except InputError as error:
            delivery.state, delivery.reason = State.FAILED, str(error)[:300]
        delivery.save()


def _require_reachable(sender: Sender) -> None:
    """Any supervisor may learn these reasons, since none depends on a restricted case."""
    if reason := why_not(sender):
        raise InputError(reason)
    route(sender)


def _mail(digest: Digest, letter: Letter, now: datetime) -> bool:
    """False if the server could not be reached: nothing has left, so it is safe to try again."""
    if not settings.EMAIL_ENABLED:
        _skip(digest, now, _("E-mail is not set up on this server."))
        return True
    connection = get_connection()
    try:
        connection.open()
    except OSError as error:
        logger.warning("Digests wait for the mail server: %s", type(error).__name__)
        return False
    # Errors in saying goodbye to the server change nothing.
    with suppress(OSError), closing(connection):
        with transaction.atomic():
            if not (delivery := _take_turn(digest, now, State.UNKNOWN)):
                return True
            _mark_told(digest, letter.until, letter.announced_until)
        headers = {
            "List-Unsubscribe": f"<{unsubscribe_url(digest)}>",
            "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",  # RFC 8058
        }
        try:
            EmailMessage(
                letter.subject, letter.text, to=[digest.email], headers=headers, connection=connection
            ).send()
            delivery.state = State.SENT
        except (SMTPRecipientsRefused, SMTPResponseException):
            delivery.state, delivery.reason = State.FAILED, _("The mail server refused it.")
            _mark_told(digest, digest.covered_until, digest.announced_until)  # The next one covers it.
        except OSError:
            delivery.reason = _("The mail server did not answer. It may have been sent.")
        delivery.save()
    return True
