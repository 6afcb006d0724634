"""Erasing what has outlived its retention period. Nothing happens until an admin sets one."""

from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from ingest.models import Outgoing, Sender
from ingest.senders import IDENTITY_MODELS, senders_with_addresses
from triage.accounts.audit import audit
from triage.accounts.models import AuditEvent, User
from triage.categories.matrix import Mask, Matrix
from triage.categories.matrix_cache import current_matrix
from triage.categories.models import Bar, State
from triage.categories.restrictions import open_cases
from triage.inbox.models import Case
from triage.protection.erasure import STEP, erase_messages, forget_senders, keys_to
from triage.protection.models import Retention
from triage.protection.purging import purge_later
from triage.protection.signals import retention_due
from triage.replies.models import Acknowledgement

MOST_IN_A_TURN = 5000


def set_retention(by: User, **periods: Any) -> Retention:
    with transaction.atomic():
        retention, _created = Retention.objects.update_or_create(pk=1, defaults=periods)
        audit(by, "retention changed", ", ".join(f"{name}={value}" for name, value in periods.items()))
    return retention


def cutoff(days: int) -> datetime:
    """A midnight, so that the models are refitted for this once a day."""
    zone = timezone.get_default_timezone()
    return datetime.combine(timezone.localdate(timezone=zone) - timedelta(days=days), time.min, zone)


def expired_rows(retention: Retention, matrix: Matrix) -> Mask:
    def older_than(days: int | None) -> Mask:
        return matrix.received < cutoff(days).timestamp() if days else np.zeros(len(matrix), bool)

    mask = (matrix.state < State.ERASED.value) & np.where(
        matrix.held != 0,
        older_than(retention.restricted_days or retention.message_days),
        older_than(retention.message_days),
    )
    if retention.keeps_open_cases and mask.any():
        for unfinished in (Case.objects.filter(due_at__isnull=False), open_cases()):
            mask &= ~matrix.mask_of(unfinished.values_list("message_id", flat=True))
    return mask


def apply_retention() -> int:
    """One turn, in many short transactions. Gives how much went."""
    retention = Retention.load()
    if erased := _erase_expired_messages(retention):
        return erased
    count = 0
    if retention.audit_days:
        count += _delete_some(AuditEvent.objects.filter(at__lt=cutoff(retention.audit_days)))
    if retention.message_days:
        before = cutoff(retention.message_days)
        retention_due.send(Retention, cutoff=before)
        # A reply goes with its message.
        count += _delete_some(Outgoing.objects.filter(created_at__lt=before, in_reply_to=None))
    if retention.message_days or retention.restricted_days:
        count += _forget_idle_senders()
    if count:
        purge_later()
    return count


def _erase_expired_messages(retention: Retention) -> int:
    if not (retention.message_days or retention.restricted_days):
        return 0
    matrix = current_matrix()
    message_ids = matrix.message_id[expired_rows(retention, matrix)][:MOST_IN_A_TURN].tolist()
    for start in range(0, len(message_ids), STEP):
        erase_messages(message_ids[start : start + STEP])
    return len(message_ids)


def _batches(rows: QuerySet) -> list[QuerySet]:
    """Each still has the conditions of `rows`, so they are checked again when it is used."""
    ids = list(rows.values_list("pk", flat=True)[:MOST_IN_A_TURN])
    return [rows.filter(pk__in=ids[start : start + STEP]) for start in range(0, len(ids), STEP)]


def _delete_some(rows: QuerySet) -> int:
    return sum(batch.delete()[0] for batch in _batches(rows))


def _forget_idle_senders() -> int:
    """Those with no message, text, subscription or other use left."""
    idle = senders_with_addresses()
    for key in keys_to(Sender, besides=[Acknowledgement, Bar, *IDENTITY_MODELS]):
        idle = idle.filter(~Exists(key.model._base_manager.filter(**{key.name: OuterRef("pk")})))
    count = 0
    for batch in _batches(idle):
        with transaction.atomic():
            list(
                batch.select_for_update()
            )  # Waits for a message that is being stored, which the next line sees.
            sender_ids = list(batch.values_list("pk", flat=True))
            forget_senders(sender_ids)
        count += len(sender_ids)
    return count
