"""Sends each digest once. The delivery is recorded in the database before anything is sent."""

import logging
from contextlib import closing, suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import get_connection
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext_noop

from ingest import outbox
from ingest.models import Outgoing, Sender
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.core.wakeups import wake
from triage.outreach.announcements.mailings.accounts import Account, tally
from triage.outreach.announcements.mailings.audience import obstacles
from triage.outreach.announcements.mailings.sending import note_result, try_again
from triage.outreach.digests import mail
from triage.outreach.digests.coverage import resume
from triage.outreach.digests.models import Delivery, Digest
from triage.outreach.digests.schedule import next_due_time
from triage.outreach.digests.wording import DigestText, DigestWriter

logger = logging.getLogger(__name__)

BATCH = 200
RETRY_AFTER = timedelta(minutes=10)
KEEP_DELIVERIES = timedelta(days=90)
State = Delivery.State


def latest_deliveries() -> QuerySet[Delivery]:
    """The last one of each digest."""
    latest = Delivery.objects.order_by().values("digest").annotate(latest=Max("pk")).values("latest")
    return Delivery.objects.filter(pk__in=latest)


def _still_wanted() -> QuerySet[Delivery]:
    active = latest_deliveries().filter(digest__paused=False, digest__unsubscribed=False)
    return active.exclude(digest__sender__opted_out=True)


def latest_account(user: User) -> Account:
    return tally(user, latest_deliveries(), _still_wanted())


def retry_failed(user: User) -> None:
    """Each is written afresh, so it holds what has happened since."""
    audit(user, "failed texts tried again", "digests")
    try_again(_still_wanted())
    wake("digests.send_digests")


def send_due(now: datetime) -> int:
    waiting = latest_deliveries().filter(state=State.QUEUED).exclude(digest__retry_at__gt=now)
    due = Digest.objects.filter(Q(due_at__lte=now) | Q(pk__in=waiting.values("digest")), paused=False)
    digests = list(due.select_related("sender").order_by("due_at")[:BATCH])
    turn = Turn(now)
    with translation.override(None):  # Reasons are stored in English.
        for digest in digests:
            turn.send(digest)
    if digests:
        Delivery.objects.filter(at__lt=now - KEEP_DELIVERIES).delete()
    return len(digests)


class Turn:
    """The digests that go together. They share their counts, and the news that the mail server is down."""

    def __init__(self, now: datetime) -> None:
        self.now, self.writer, self.mail_trouble = now, DigestWriter(), ""

    def send(self, digest: Digest) -> None:
        if digest.due_at <= self.now:  # This one takes the place of one that is still in the outbox.
            earlier = digest.deliveries.filter(at__lt=digest.due_at)
            outbox.cancel(Outgoing.objects.filter(pk__in=earlier.values("outgoing")))
        last = digest.deliveries.select_related("outgoing").first()
        resume(digest, last)
        written = self.writer.write(digest, self.now)
        delivery = last if last and digest.due_at > self.now else Delivery(digest=digest, at=self.now)
        obstacle = obstacles([digest.sender]).get(digest.sender.pk) if digest.sender else None
        # Whether there is news depends on whether the last SMS went, so even that is for cleared staff.
        delivery.is_confidential |= bool(digest.sender and not obstacle)
        if digest.opted_out:
            self._claim(digest, delivery, State.SKIPPED, gettext_noop("The officer has opted out."))
        elif obstacle:
            self._claim(digest, delivery, State.FAILED, obstacle, written)
        elif reason := _why_skip(digest, written):
            self._claim(digest, delivery, State.SKIPPED, reason)
        elif digest.sender:
            self._send_sms(digest, digest.sender, delivery, written)
        else:
            self._send_email(digest, delivery, written)

    @transaction.atomic
    def _claim(
        self,
        digest: Digest,
        delivery: Delivery,
        state: str,
        reason: str = "",
        written: DigestText | None = None,
    ) -> bool:
        """False if another worker was first. One claim covers the times missed while the server was down."""
        unclaimed = Digest.objects.filter(pk=digest.pk, due_at=digest.due_at, paused=False)
        if not unclaimed.update(retry_at=None):
            return False
        is_retry = delivery.pk is not None
        waiting = digest.deliveries.filter(state=State.QUEUED)
        if not waiting.update(state=State.FAILED) and is_retry:
            return False
        delivery.state, delivery.reason = state, reason
        delivery.covered_before = written.covered_before if written else digest.covered_until
        delivery.announced_before = digest.announced_until
        delivery.save()
        Digest.objects.filter(pk=digest.pk).update(
            due_at=digest.due_at if is_retry else next_due_time(digest, self.now),
            covered_until=written.until if written else digest.covered_until,
            announced_until=written.announced_until if written else digest.announced_until,
        )
        return True

    @transaction.atomic
    def _send_sms(self, digest: Digest, officer: Sender, delivery: Delivery, written: DigestText) -> None:
        if self._claim(digest, delivery, State.UNKNOWN, "", written):
            (result,) = outbox.queue_texts(
                [outbox.Addressee(officer.pk)], written.text, Outgoing.Purpose.BULK
            )
            note_result(delivery, result)
            delivery.save()

    def _send_email(self, digest: Digest, delivery: Delivery, written: DigestText) -> None:
        # An error while closing the connection does not affect the delivery.
        with suppress(OSError), closing(get_connection()) as connection:
            if not self.mail_trouble and (trouble := mail.connect(connection)):
                self.mail_trouble = trouble
                logger.warning("Digests wait. %s", trouble)
            if not self._claim(digest, delivery, State.UNKNOWN, "", written):
                return
            state, reason = (
                (State.QUEUED, self.mail_trouble)
                if self.mail_trouble
                else mail.send(connection, digest, written)
            )
            with transaction.atomic():
                if state == State.QUEUED:
                    Digest.objects.filter(pk=digest.pk).update(retry_at=self.now + RETRY_AFTER)
                Delivery.objects.filter(pk=delivery.pk).update(state=state, reason=reason)


def _why_skip(digest: Digest, written: DigestText) -> str:
    if digest.covered_until and digest.covered_until >= written.until:
        return gettext_noop("These days were in the last digest.")
    if written.is_empty:
        return gettext_noop("There was nothing to report.")
    if not (digest.sender or settings.EMAIL_ENABLED):
        return gettext_noop("E-mail is not set up on this server.")
    return ""
