"""New messages become entries. Words, restriction and urgency are written in one transaction."""

import logging
from contextlib import nullcontext

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F

from ingest.bulk import insert_rows, pairs
from ingest.intake import claim_new, mark_done
from ingest.models import Message
from ranking.encoder import encoder_stamp
from triage.categories.holds import hold
from triage.categories.ledger import changing
from triage.categories.models import Category, Cause, Entry, Ledger
from triage.categories.reading import Batch
from triage.categories.restrictions import restrict, restrict_follow_ups
from triage.categories.signals import entries_drafted, entries_saved
from triage.categories.spelling import normaliser_at

logger = logging.getLogger(__name__)

BATCH_SIZE, ENCODED_BATCH_SIZE = 500, 100
COLUMNS = [field.attname for field in Entry._meta.concrete_fields]


def triage_batch() -> int:
    """Gives how many it read, or BATCH_SIZE if more may wait."""
    # The encoder is slow, and a live message must not wait long behind an import's batch.
    limit = ENCODED_BATCH_SIZE if encoder_stamp(settings.DATA_DIR) else BATCH_SIZE
    # PostgreSQL's claim lasts as long as its transaction. On SQLite one worker runs, and a
    # transaction here would hold the only write lock while we read.
    with transaction.atomic() if connection.vendor == "postgresql" else nullcontext():
        messages = claim_new(limit)
        if messages:
            _triage(messages)
    return BATCH_SIZE if len(messages) == limit else len(messages)


def _triage(messages: list[Message]) -> None:
    """Halves a batch that fails until the message at fault stands alone."""
    try:
        _read_and_save(messages)
    except (OperationalError, InterfaceError, MemoryError):
        raise
    except Exception:
        if len(messages) == 1:
            logger.exception("Message %d could not be read", messages[0].pk)
            _set_aside(messages[0])
        else:
            _triage(messages[: len(messages) // 2])
            _triage(messages[len(messages) // 2 :])


def _read_and_save(messages: list[Message]) -> None:
    ledger = Ledger.load()
    batch = Batch([Entry(message=message) for message in messages], normaliser_at(ledger))
    entries_drafted.send(Entry, entries=batch.entries, readings=batch.readings)
    findings = batch.find_holds(with_screen=True)
    grave = {finding.message_id for finding in findings if finding.is_urgent}
    for entry in batch.entries:
        if entry.pk in grave:
            entry.urgent, entry.urgency = True, 1
    with changing() as revision:
        # Whatever changes the rules for holding also raises `spelling`, so no new keyword is missed.
        if Ledger.load().spelling != ledger.spelling or _was_triaged(messages):
            return  # Whatever is still new is claimed again.
        batch.number_words()
        _save(list(batch.entries), revision)
        hold(findings)
        batch.restrict_by_models()
        restrict_follow_ups(messages)
        entries_saved.send(Entry, entries=batch.entries, readings=batch.readings)


def _set_aside(message: Message) -> None:
    """Staff read it as it is, in Unsorted. We cannot tell if it is sensitive, so cleared staff look first."""
    with changing() as revision:
        if not _was_triaged([message]):
            _save([Entry(message=message, unreadable=True)], revision)
            for category in Category.objects.filter(restricted=True):
                restrict(category, [message.pk], Cause.UNREADABLE)


def _was_triaged(messages: list[Message]) -> bool:
    return any(pairs(Entry, "message_id", "revision", [message.pk for message in messages]))


def _save(entries: list[Entry], revision: int) -> None:
    for entry in entries:
        entry.revision = revision
    insert_rows(Entry, COLUMNS, [[getattr(entry, column) for column in COLUMNS] for entry in entries])
    mark_done([entry.pk for entry in entries])
    Ledger.objects.update(entries=F("entries") + len(entries))
