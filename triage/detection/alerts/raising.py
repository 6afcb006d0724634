"""Raises an alert for each urgent message, and again when whoever answered can no longer see it."""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta

from django.db.models import F, Max, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from ingest.bulk import insert_rows
from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import visible_ids
from triage.categories.models import Category, Cause, Entry, Restriction, State, Verdict
from triage.categories.reading.batch import Batch
from triage.core.wakeups import wake
from triage.detection.alerts.models import (
    ALERT_LIFETIME,
    Alert,
    Alerts,
    Call,
    UrgencySettings,
    answering_verdicts,
)


def _urgent_entries(message_ids: Collection[int]) -> QuerySet[Entry]:
    """Imported messages are left out, since they raise no alert."""
    urgent = Entry.objects.filter(pk__in=list(message_ids), urgent=True, state=State.OPEN)
    return urgent.exclude(message__source=Message.Source.IMPORT)


def raise_alerts(message_ids: Collection[int], by: User | None = None) -> None:
    """Raises an alert for each urgent message that has had none within ALERT_LIFETIME."""
    fresh = _urgent_entries(message_ids).exclude(
        message__alert__raised_at__gt=timezone.now() - ALERT_LIFETIME
    )
    _start(list(fresh.values_list("pk", flat=True)), by)


def _start(message_ids: Collection[int], by: User | None = None) -> None:
    """Starts each alert from the first level, and ignores any earlier answers and calls."""
    if not message_ids:
        return
    now = timezone.now()
    fields = {
        "raised_at": now,
        "raised_by_id": by and by.pk,
        "due_at": now,
        "last_verdict": Verdict.objects.aggregate(last=Max("pk", default=0))["last"],
    }
    if Alert.objects.filter(pk__in=message_ids).update(acknowledged_by=None, acknowledged_at=None, **fields):
        calls = Call.objects.filter(alert__in=message_ids, user__isnull=False)
        calls.exclude(notification=None).update(status=Call.Status.REPLACED)
    rows = [(pk, *fields.values()) for pk in message_ids]
    insert_rows(Alert, ["message_id", *fields], rows, skip_conflicts=True)
    wake("alerts.call_people")


def alert_on_restriction(message_ids: Collection[int]) -> None:
    """Cleared staff are called at once. A rule that hides old messages calls nobody."""
    since = timezone.now() - ALERT_LIFETIME
    by_hand = Restriction.objects.filter(message__in=list(message_ids), cause=Cause.PERSON).values("message")
    is_recent = Q(message__received_at__gt=since) | Q(message__alert__raised_at__gt=since) | Q(pk__in=by_hand)
    if urgent := list(_urgent_entries(message_ids).filter(is_recent).values_list("pk", flat=True)):
        Call.objects.filter(alert__in=urgent, status=Call.Status.HANDED_ON).update(
            status=Call.Status.REPLACED
        )
        raise_unattended(urgent)


def alert_on_release(category: Category, message_ids: Collection[int]) -> None:
    """Ordinary staff are called at once, if nothing else holds the message and nobody has answered."""
    held = Restriction.objects.filter(message__in=list(message_ids), released=False).values("message")
    waiting = Alert.objects.filter(pk__in=list(message_ids)).exclude(pk__in=held).unanswered()
    calls = Call.objects.filter(alert__in=waiting, status=Call.Status.MADE, user__isnull=False)
    calls.filter(user__categories=category).update(status=Call.Status.HANDED_ON)
    calls.exclude(notification=None).update(status=Call.Status.REPLACED)
    raise_alerts(list(waiting.values_list("pk", flat=True)))
    reroute(waiting)


def alert_on_access_change(user: User) -> None:
    """Raises again the alerts that the user only acknowledged, and can no longer see."""
    theirs = (
        Alert.objects.recent()
        .filter(acknowledged_by=user)
        .exclude(pk__in=answering_verdicts().values("message"))
    )
    raise_unattended(list(theirs.values_list("pk", flat=True)))
    reroute()


def raise_unattended(message_ids: Collection[int]) -> None:
    """An answer counts only while whoever gave it can see the message."""
    if urgent := set(_urgent_entries(message_ids).values_list("pk", flat=True)):
        running = Alert.objects.filter(pk__in=urgent).open()
        _start(_unattended(urgent - set(running.values_list("pk", flat=True))))
        reroute(running)


def _unattended(message_ids: set[int]) -> set[int]:
    """Returns the messages that were not acknowledged or accepted by anyone who can still see them."""
    answers = [
        *Alert.objects.filter(pk__in=message_ids).values_list("acknowledged_by", "pk"),
        *answering_verdicts().filter(message__in=message_ids).values_list("user", "message"),
    ]
    answered = defaultdict(list)
    for user_id, pk in answers:
        answered[user_id].append(pk)
    users = User.objects.filter(pk__in=filter(None, answered), is_active=True)
    return message_ids.difference(*(visible_ids(user, answered[user.pk]) for user in users))


def reroute(alerts: Alerts | None = None) -> None:
    """Route these open alerts, or all, again. It calls nobody early, so it is safe at any time."""
    if (Alert.objects.all() if alerts is None else alerts).open().update(due_at=timezone.now()):
        wake("alerts.call_people")


def reroute_changed_alerts() -> int:
    """An undo or a reopening can take an answer back, and a clock that is set back makes a wait too long."""
    now = timezone.now()
    latest_due = now + timedelta(minutes=UrgencySettings.load().escalate_minutes + 1)
    changed = Alert.objects.open().filter(
        Q(message__entry__revision__gt=F("revision")) | Q(due_at__gt=latest_due)
    )
    if not changed.exists():  # Checking first avoids taking the write lock.
        return 0
    wake("alerts.call_people")
    revision = Entry.objects.filter(pk=OuterRef("pk")).values("revision")
    return changed.update(due_at=now, revision=Subquery(revision))


def alert_on_new(batch: Batch) -> None:
    if urgent := [entry.pk for entry in batch.entries if entry.urgent]:
        raise_alerts(urgent)


def alert_on_translation(entry: Entry) -> None:
    """`entry` is as it was before the translation was scored."""
    if entry.urgent:
        raise_unattended([entry.pk])
    else:  # If it is urgent only now, whoever accepted it did not know that.
        raise_alerts([entry.pk])
