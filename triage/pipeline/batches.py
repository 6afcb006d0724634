"""Claims new messages in batches, and takes each batch through the steps."""

import logging
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import accumulate
from operator import attrgetter
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Q

from ingest.id_lists import id_list
from ingest.intake import IMPORTED, LIVE, claim_new
from ingest.large_writes import large_write
from ingest.models import Message
from ranking.encoder import encoder_stamp
from triage.categories.access.restrictions import restrict
from triage.categories.backlog import BATCH_SIZE, new_messages
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category, Cause, Entry, LanguageSource, Ledger
from triage.categories.reading.batch import COLUMNS, Batch, save_entries
from triage.categories.reading.spelling import normaliser_at
from triage.core.pacing import line_is_busy
from triage.pipeline.models import WaitingTranslation
from triage.pipeline.sharing import first_readers_share
from triage.pipeline.steps import STEPS, save

logger = logging.getLogger(__name__)

# A large batch costs less for each message, but a live one may have to wait for it.
MOST_MESSAGES = 4000
MOST_IMPORTED_ON_A_BUSY_LINE = 1000
MOST_CHARACTERS = 500_000
MOST_ENCODED_MESSAGES = 100  # The encoder is slow.


def triage_batch() -> int:
    """Gives how many it read, or at least BATCH_SIZE if more may wait.

    Live messages go first and apart, so that their alerts do not wait while imported ones are read.
    """
    limit = MOST_ENCODED_MESSAGES if encoder_stamp(settings.DATA_DIR) else MOST_MESSAGES
    count = triage_some(LIVE, limit)
    if count >= BATCH_SIZE or not new_messages().filter(IMPORTED).exists():
        return count
    if line_is_busy():
        limit = min(limit, MOST_IMPORTED_ON_A_BUSY_LINE)
    return count + triage_some([first_readers_share()], limit)


def triage_some(kinds: Sequence[Q], limit: int) -> int:
    # PostgreSQL's claim lasts as long as its transaction. On SQLite a transaction here
    # would hold the only write lock while we read.
    with transaction.atomic() if connection.vendor == "postgresql" else nullcontext():
        claimed = claim_new(limit, kinds)
        lengths = list(accumulate(len(message.text) for message in claimed))
        if messages := claimed[: bisect_left(lengths, MOST_CHARACTERS) + 1]:
            _triage(messages)
    may_be_more = len(claimed) == limit or len(messages) < len(claimed)
    return max(len(messages), BATCH_SIZE if may_be_more else 0)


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
    batch = Batch(_entries_for(messages), normaliser_at(ledger))
    locked_from = STEPS.index(save)
    for step in STEPS[:locked_from]:
        step(batch)
    with large_write(len(messages)), changing():
        # Whatever changes the rules for holding also raises `spelling`, so no new keyword is missed.
        if Ledger.load().spelling != ledger.spelling or _was_triaged(messages):
            return  # Whatever is still new is claimed again.
        for step in STEPS[locked_from:]:
            step(batch)
        _drop_translations(batch.entries)


def _entries_for(messages: list[Message]) -> list[Entry]:
    """Each has the translation that came with its message, so that every step reads both."""
    # Django makes an instance far more quickly from values in the fields' order than from names.
    blank: Any = attrgetter(*COLUMNS[1:])(Entry())
    entries = {message.pk: Entry(message.pk, *blank) for message in messages}
    for message in messages:
        entries[message.pk].message = message
    waiting = WaitingTranslation.objects.filter(message__in=id_list(entries))
    for pk, translation, language in waiting.values_list("message", "text", "language"):
        entries[pk].translation = translation
        if language:
            entries[pk].language, entries[pk].language_source = language, LanguageSource.GIVEN.value
    return list(entries.values())


def _drop_translations(saved: Sequence[Entry]) -> None:
    given = LanguageSource.GIVEN.value
    if message_ids := [entry.pk for entry in saved if entry.translation or entry.language_source == given]:
        WaitingTranslation.objects.filter(message__in=message_ids).delete()


def _set_aside(message: Message) -> None:
    """Staff read it as it is, in Unsorted. We cannot tell if it is sensitive, so cleared staff look first."""
    with changing():
        if not _was_triaged([message]):
            (entry,) = _entries_for([message])
            entry.unreadable = True
            save_entries([entry])
            _drop_translations([entry])
            for category in Category.objects.filter(restricted=True):
                restrict(category, [message.pk], Cause.UNREADABLE)


def _was_triaged(messages: list[Message]) -> bool:
    return Entry.objects.filter(pk__in=id_list(message.pk for message in messages)).exists()
