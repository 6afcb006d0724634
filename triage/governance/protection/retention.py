"""Erasing what has outlived its retention period. Nothing happens until an admin sets one.

A run is first planned, as a `RetentionRun`, and then carried out in turns. It is logged when it ends.
"""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from math import inf
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils.translation import gettext as _

from ingest.id_lists import id_list
from ingest.models import Message, Outgoing, Sender
from ingest.regional import local_today, local_zone
from ingest.senders import IDENTITY_MODELS, senders_with_addresses
from triage.accounts.audit import audit
from triage.accounts.models import AuditEvent, User
from triage.categories.access.visibility import visible_rows
from triage.categories.matrix.arrays import Mask, Matrix
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Bar, State
from triage.core.errors import ConflictError
from triage.core.wakeups import wake
from triage.desk.replies.models import Acknowledgement
from triage.governance.protection.erasure import STEP, erase_messages, forget_senders, keys_to, locked
from triage.governance.protection.models import Retention, RetentionRun
from triage.governance.protection.open_work import open_message_ids, unfinished_messages
from triage.governance.protection.purging import purge_later
from triage.governance.protection.signals import retention_due
from triage.governance.team.audit_log import readable_events

MOST_IN_A_TURN = 5000
# A usual run covers one day. Past any of these limits, a run waits for an admin.
MOST_DAYS_UNASKED = 7
MOST_DAYS_OF_MESSAGES = 10
FEW_MESSAGES = 100  # A run of this size never has to wait.


def today() -> date:
    return local_today()


def cutoff(days: int, day: date) -> datetime:
    """A midnight, so that the models are refitted for this once a day."""
    return datetime.combine(day - timedelta(days=days), time.min, local_zone())


def set_retention(by: User, **periods: Any) -> Retention:
    """The admin has seen the preview, so the run that a stricter setting starts waits for nobody."""
    with transaction.atomic():
        before = Retention.load()
        retention, _created = Retention.objects.update_or_create(pk=1, defaults=periods)
        audit(by, "retention changed", ", ".join(f"{name}={value}" for name, value in periods.items()))
        if not retention.is_on:
            waiting_runs().delete()
        elif _erases_more(retention, before):
            RetentionRun.objects.update_or_create(pk=1, defaults={"day": today(), "waiting": False})
            wake("protection.retain")
    return retention


def _erases_more(new: Retention, old: Retention) -> bool:
    is_shorter = any(
        (days or inf) < (were or inf) for days, were in zip(new.periods, old.periods, strict=True)
    )
    return is_shorter or (old.keeps_open_cases and not new.keeps_open_cases)


def preview(user: User, retention: Retention, day: date) -> dict[str, int]:
    """What a run on that day would erase, of what this user may see."""
    matrix = current_matrix()
    messages = expired_rows(retention, matrix, day) & visible_rows(user, matrix)
    days = retention.audit_days
    events = readable_events(user).filter(at__lt=cutoff(days, day)).count() if days else 0
    return {"messages": int(np.count_nonzero(messages)), "audit_events": events}


def expired_rows(retention: Retention, matrix: Matrix, day: date) -> Mask:
    def older_than(days: int | None) -> Mask:
        return matrix.received < cutoff(days, day).timestamp() if days else np.zeros(len(matrix), bool)

    message_days, restricted_days, _audit_days = retention.periods
    mask = (matrix.state < State.ERASED.value) & np.where(
        matrix.held.any(), older_than(restricted_days), older_than(message_days)
    )
    if retention.keeps_open_cases and mask.any():
        mask &= ~matrix.mask_of(open_message_ids(Message.objects.all()))
    return mask


def waiting_runs() -> QuerySet[RetentionRun]:
    return RetentionRun.objects.filter(waiting=True)


def waiting_run_for(user: User) -> dict[str, Any]:
    retention, run = Retention.load(), waiting_runs().first()
    counts = preview(user, retention, run.day) if run else {"messages": 0, "audit_events": 0}
    return {"day": run and run.day, "last_run_on": retention.last_run_on, **counts}


def confirm_run(by: User, day: date) -> None:
    """`day` is the one that the admin was shown, so they cannot confirm a run that they have not seen."""
    with transaction.atomic():
        if day > today() or not waiting_runs().filter(day=day).update(waiting=False):
            raise ConflictError(_("No run of retention is waiting for that day. Load the page again."))
        audit(by, "retention run confirmed", str(day))
        wake("protection.retain")


def plan_run() -> None:
    """A run that waits is judged again each time, so it stops waiting once a wrong clock is put right."""
    retention, day = Retention.load(), today()
    if retention.is_on:
        plan = {"day": day, "waiting": _is_unusual(retention, day)}
        RetentionRun.objects.get_or_create(pk=1, defaults=plan)
        waiting_runs().update(**plan)
        wake("protection.retain")


def _is_unusual(retention: Retention, day: date) -> bool:
    """The days since the last run measure all that retention deletes, the audit log and uploads too."""
    most_days = min(MOST_DAYS_UNASKED, min(filter(None, retention.periods)) // 2)
    if (day - (retention.last_run_on or day)).days > most_days:
        return True
    days = retention.message_days or retention.restricted_days
    if not days:
        return False
    matrix = current_matrix()
    recent = (matrix.state < State.ERASED.value) & (matrix.received >= cutoff(days, day).timestamp())
    usual = np.count_nonzero(recent) / days
    expired = np.count_nonzero(expired_rows(retention, matrix, day))
    return bool(expired > max(FEW_MESSAGES, MOST_DAYS_OF_MESSAGES * usual))


def apply_retention() -> int:
    """One turn of the planned run, in many short transactions. Gives how much went."""
    run = RetentionRun.objects.filter(waiting=False).first()
    if run is None:
        return 0
    # The clock may have been put right since the run was planned.
    retention, day = Retention.load(), min(run.day, today())
    if count := _erase_expired_messages(retention, day) or _delete_the_rest(retention, day):
        return count
    with transaction.atomic():
        # If the periods have changed meanwhile, the run goes on with the new ones.
        now = Retention.objects.select_for_update().get(pk=1)
        if not _erases_more(now, retention) and RetentionRun.objects.filter(pk=run.pk).delete()[0]:
            # Each day has a line even if nothing went. Otherwise a line would betray a restricted message.
            if run.messages or day != now.last_run_on:
                audit(None, "retention run", f"{run.messages} messages")
            Retention.objects.update(last_run_on=day)
    return 0


def _erase_expired_messages(retention: Retention, day: date) -> int:
    if not (retention.message_days or retention.restricted_days):
        return 0
    matrix = current_matrix()
    message_ids = matrix.message_id[expired_rows(retention, matrix, day)][:MOST_IN_A_TURN].tolist()
    for start in range(0, len(message_ids), STEP):
        some = message_ids[start : start + STEP]
        with locked(some):
            # Since they were chosen, a case may have been opened, or an admin may have changed the periods.
            now = Retention.load()
            if _erases_more(retention, now):
                break
            spared = open_message_ids(Message.objects.filter(pk__in=some)) if now.keeps_open_cases else set()
            count = erase_messages([pk for pk in some if pk not in spared])
            RetentionRun.objects.update(messages=F("messages") + count)
    return len(message_ids)


def _delete_the_rest(retention: Retention, day: date) -> int:
    count = 0
    if retention.audit_days:
        count += _delete_some(AuditEvent.objects.filter(at__lt=cutoff(retention.audit_days, day)))
    if retention.message_days:
        before = cutoff(retention.message_days, day)
        retention_due.send(Retention, cutoff=before)
        # A reply goes with its message.
        texts = Outgoing.objects.filter(created_at__lt=before, in_reply_to=None)
        if retention.keeps_open_cases:
            case = unfinished_messages().filter(
                sender=OuterRef("sender"), received_at__lte=OuterRef("created_at")
            )
            texts = texts.filter(~Exists(case))
        count += _delete_some(texts)
    if retention.message_days or retention.restricted_days:
        count += forget_idle_senders()
    if count:
        purge_later([])
    return count


def _batches(rows: QuerySet) -> list[QuerySet]:
    """Each still has the conditions of `rows`, so they are checked again when it is used."""
    ids = list(rows.values_list("pk", flat=True)[:MOST_IN_A_TURN])
    return [rows.filter(pk__in=ids[start : start + STEP]) for start in range(0, len(ids), STEP)]


def _delete_some(rows: QuerySet) -> int:
    return sum(batch.delete()[1].get(rows.model._meta.label, 0) for batch in _batches(rows))


def forget_idle_senders(among: Collection[int] | None = None) -> int:
    """Those with no message, text, subscription or other use left. `among` is done in one step."""
    idle = (
        senders_with_addresses() if among is None else senders_with_addresses().filter(pk__in=id_list(among))
    )
    for key in keys_to(Sender, besides=[Acknowledgement, Bar, *IDENTITY_MODELS]):
        idle = idle.filter(~Exists(key.model._base_manager.filter(**{key.name: OuterRef("pk")})))
    count = 0
    for batch in _batches(idle) if among is None else [idle]:
        with transaction.atomic():
            # The lock waits for a message that is being stored, which the next query then sees.
            list(batch.select_for_update().values_list("pk"))
            sender_ids = list(batch.values_list("pk", flat=True))
            forget_senders(sender_ids)
        count += len(sender_ids)
    return count
