"""A mailing lists its people at once. A job then hands their texts to the outbox, a few at a time."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from ingest import outbox
from ingest.bulk import insert_rows
from ingest.models import Outgoing, Sender
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.core.errors import ConflictError
from triage.core.pacing import Pacer
from triage.core.wakeups import wake
from triage.outreach.announcements.groups import members_of
from triage.outreach.announcements.mailings.audience import Audience
from triage.outreach.announcements.models import Attempt, Dispatch, Mailing

State = Attempt.State

JOB = "announcements.queue_announcements"
RETRIES_AT_ONCE = 500
UNSENT = [Outgoing.State.FAILED, Outgoing.State.EXPIRED]
CANCELLED = gettext_noop("Cancelled.")


def start(
    subject: str, audience: Audience, text: str, author: User, *, closes_at: datetime, lifetime: timedelta
) -> None:
    """Call it in the transaction that stores the subject."""
    mailing = Mailing.objects.create(
        subject=subject,
        group=audience.group,
        text=text,
        author=author,
        closes_at=closes_at,
        expires_at=min(closes_at, timezone.now() + lifetime),
    )
    # Someone may have been erased since the audience was worked out.
    members = set(members_of(audience.group).values_list("pk", flat=True))
    rows = [(each.pk, State.QUEUED.value, "", True) for each in audience.recipients]
    rows += [(pk, State.SKIPPED.value, reason, False) for pk, reason in audience.left_out.items()]
    columns = ["mailing_id", "sender_id", "state", "reason", "is_confidential"]
    insert_rows(Dispatch, columns, [(mailing.pk, *row) for row in rows if row[0] in members])
    wake(JOB)


def queue_next_batch() -> int:
    waiting = Dispatch.objects.filter(state=State.QUEUED)
    # The newest goes first, since a flood warning must not wait for a newsletter to a large group.
    mailing_id = waiting.order_by("-mailing").values_list("mailing", flat=True).first()
    if mailing_id is None:
        return 0
    with transaction.atomic(), translation.override(None):
        if mailing := Mailing.objects.select_for_update().filter(pk=mailing_id).first():
            batch = list(waiting.filter(mailing=mailing).order_by("pk")[: outbox.TEXTS_AT_ONCE])
            results = outbox.queue_texts(
                [outbox.Addressee(each.sender_id) for each in batch],
                mailing.text,
                Outgoing.Purpose.BULK,
                author_id=mailing.author_id,
                expires_at=mailing.expires_at,
            )
            for dispatch, result in zip(batch, results, strict=True):
                note_result(dispatch, result)
            Dispatch.objects.bulk_create(
                batch,
                update_conflicts=True,
                unique_fields=["id"],
                update_fields=["state", "reason", "outgoing"],
            )
    return 1


def note_result(attempt: Attempt, result: Outgoing | InputError) -> None:
    if isinstance(result, Outgoing):
        # Its own state shows only once the text has been erased.
        attempt.outgoing, attempt.state = result, State.UNKNOWN
        attempt.reason = gettext_noop("Its record has been erased.")
    else:
        attempt.state, attempt.reason = State.FAILED, str(result)[:300]


def failed_among(attempts: QuerySet) -> QuerySet:
    """Those worth another try. An unknown one may have arrived, and a cancelled one was not wanted."""
    failed = attempts.filter(Q(state=State.FAILED) | Q(outgoing__state__in=UNSENT))
    return failed.exclude(Q(reason=CANCELLED) | Q(outgoing__reason=CANCELLED))


def try_again(attempts: QuerySet) -> None:
    """The failed ones wait for their job again. The old text goes, so the outbox cannot send it as well."""
    ids, pacer = list(failed_among(attempts).values_list("pk", flat=True)), Pacer()
    for at in range(0, len(ids), RETRIES_AT_ONCE):
        some = attempts.model.objects.filter(pk__in=ids[at : at + RETRIES_AT_ONCE])
        with pacer.turn(), transaction.atomic():
            texts = Outgoing.objects.filter(pk__in=some.values("outgoing")).order_by("pk")
            # A colleague may have been first, so we look again under the locks.
            list(texts.select_for_update().values_list("pk"))
            list(some.order_by("pk").select_for_update().values_list("pk"))
            failed = dict(failed_among(some).values_list("pk", "outgoing"))
            some.filter(pk__in=failed).update(
                state=State.QUEUED, reason=gettext_noop("It will be tried again."), outgoing=None
            )
            Outgoing.objects.filter(pk__in=filter(None, failed.values())).delete()


def still_wanted(mailing: Mailing) -> QuerySet[Dispatch]:
    """Those for people who are still members, and have not written STOP."""
    members = members_of(mailing.group) if mailing.group else Sender.objects.none()
    return mailing.dispatches.filter(sender__in=members.filter(opted_out=False))


def require_open(mailing: Mailing) -> None:
    if not mailing.is_open:
        raise ConflictError(_("It is too late to try again. The poll has closed, or the news is a week old."))


def retry(user: User, mailing: Mailing) -> None:
    """The answer and the log are the same whether or not anything had failed."""
    with transaction.atomic():
        mailing = Mailing.objects.select_for_update().get(pk=mailing.pk)
        require_open(mailing)
        mailing.expires_at = max(mailing.expires_at, min(mailing.closes_at, timezone.now() + outbox.LIFETIME))
        mailing.save(update_fields=["expires_at"])
        audit(user, "failed texts tried again", mailing.subject)
    try_again(still_wanted(mailing))
    wake(JOB)


@transaction.atomic
def close(subject: str) -> None:
    """Withdraws the texts that have not gone. No more can be queued or tried again."""
    now = timezone.now()
    Mailing.objects.filter(subject=subject, closes_at__gt=now).update(closes_at=now, expires_at=now)
    dispatches = Dispatch.objects.filter(mailing__subject=subject)
    dispatches.filter(state=State.QUEUED).update(state=State.FAILED, reason=CANCELLED)
    outbox.cancel(Outgoing.objects.filter(pk__in=dispatches.values("outgoing")))
