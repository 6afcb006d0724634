"""Reads old messages again, when keywords, spelling rules, usage, languages or their own text change."""

import itertools
import logging
from collections.abc import Collection, Sequence

import numpy as np
from django.db import InterfaceError, OperationalError

from triage.categories.matrix.arrays import BLOCK_ROWS, Matrix, Rows, written_words
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import changing, mark_stale
from triage.categories.matrix.vocabulary import ids_of
from triage.categories.models import (
    Category,
    Entry,
    Ledger,
    Rereading,
    State,
    Usage,
    Word,
)
from triage.categories.reading import holding
from triage.categories.reading.batch import Batch
from triage.categories.reading.spelling import count_usage, normaliser_at, spelling_changed
from triage.categories.screen.holds import follow_rereading, spelling_holds
from triage.core.wakeups import wake

logger = logging.getLogger(__name__)

STEP = 200
TASK_MESSAGES = 20_000
FEWEST_FOR_REFIT = 500
WORDS_AT_ONCE = 20_000
# Usage is counted again each time the messages have grown by half, and the newest are re-read.
USAGE_GROWTH = 1.5
FEWEST_FOR_USAGE = 200
REREAD_AFTER_USAGE = 20_000


def reread_later(message_ids: Collection[int] | np.ndarray) -> None:
    """In the order given. Each step loads a whole task, so a long list becomes several."""
    ids = np.array(list(message_ids), "<i8")
    for start in reversed(range(0, len(ids), TASK_MESSAGES)):
        Rereading.objects.create(message_ids=ids[start : start + TASK_MESSAGES].tobytes())
        wake("categories.reread")


def reread_step() -> int:
    # Newest first, so that a translation or a redaction does not wait behind a long pass.
    task = Rereading.objects.order_by("-pk").first()
    if task is None:
        return 0
    if task.message_ids is None:
        # One search of the vocabulary and the matrix serves all the edits that wait.
        edits = dict(Rereading.objects.filter(message_ids=None).values_list("pk", "words")[:STEP])
        found = _messages_near(sorted(set().union(*edits.values())))
        with changing():
            Rereading.objects.filter(pk__in=list(edits)).delete()
            reread_later(found)
        return 1
    message_ids = np.frombuffer(task.message_ids, "<i8")
    _reread(message_ids[task.done : task.done + STEP].tolist())
    with changing():
        Rereading.objects.filter(pk=task.pk).update(done=task.done + STEP)
        if task.done + STEP >= len(message_ids):
            task.delete()
            if len(message_ids) > FEWEST_FOR_REFIT:
                mark_stale(Category.objects.values_list("pk", flat=True))
    return 1


def _messages_near(changed: Sequence[str]) -> np.ndarray:
    """Newest first."""
    matrix, normaliser = current_matrix(), normaliser_at(Ledger.load())
    affected = set(changed)
    stored = Word.objects.values_list("text", flat=True).iterator(WORDS_AT_ONCE)
    while words := list(itertools.islice(stored, WORDS_AT_ONCE)):
        affected.update(normaliser.affected_words(changed, words))
    # A new keyword is no longer corrected, which changes only the messages where it was.
    left_alone = set(filter(normaliser.leaves_alone, changed))
    rows = np.union1d(
        _rows_with(matrix, _marked(matrix, affected - left_alone)),
        _rows_correcting(matrix, _marked(matrix, left_alone)),
    )
    return matrix.message_id[rows[::-1]]


def _marked(matrix: Matrix, words: Collection[str]) -> np.ndarray:
    marks = np.zeros(matrix.width, np.float32)
    marks[[word_id for word_id in ids_of(words).values() if word_id < matrix.width]] = 1
    return marks


def _rows_with(matrix: Matrix, marks: np.ndarray) -> Rows:
    found = [block.start + np.flatnonzero(bag @ marks) for block, bag in matrix.bag_blocks()]
    return np.concatenate([np.empty(0, np.intp), *found])


def _rows_correcting(matrix: Matrix, marks: np.ndarray) -> Rows:
    """Those where a marked word is not read as often as it is written."""
    found, candidates = [np.empty(0, np.intp)], _rows_with(matrix, marks)
    for start in range(0, len(candidates), BLOCK_ROWS):
        rows = candidates[start : start + BLOCK_ROWS]
        ids, offsets = matrix.sequences(rows)
        is_written = written_words(ids, offsets)
        surplus = np.add.reduceat(np.where(is_written, marks[ids], -marks[ids]), offsets[:-1])
        found.append(rows[(surplus != 0) & ~is_written[offsets[1:] - 1]])
    return np.concatenate(found)


def _reread(message_ids: list[int]) -> None:
    entries = Entry.objects.filter(state__lt=State.ERASED).select_related("message")
    try:
        batch = _reading_differently(list(entries.filter(pk__in=message_ids)))
    except (OperationalError, InterfaceError, MemoryError):
        raise
    except Exception:
        if len(message_ids) == 1:
            logger.exception("Message %d could not be read again", *message_ids)
            return
        for message_id in message_ids:
            _reread([message_id])
        return
    if not (read := {(entry.pk, entry.message.text, entry.translation) for entry in batch.entries}):
        return
    holding.screen(batch, keywords_only=True)
    changed_ids = [entry.pk for entry in batch.entries]
    with changing() as revision:
        if set(entries.filter(pk__in=changed_ids).values_list("pk", "message__text", "translation")) != read:
            reread_later(changed_ids)  # One was redacted, erased or translated meanwhile.
            return
        batch.number_words()
        for entry in batch.entries:
            fields = {name: getattr(entry, name) for name in ("words", "corrections", "fold", "unreadable")}
            Entry.objects.filter(pk=entry.pk).update(revision=revision, **fields)
        follow_rereading(batch.entries, batch.findings)
        holding.hold_by_models(batch)


def _reading_differently(entries: list[Entry]) -> Batch:
    """The entries whose words would change. Most would not, and finding that out needs no lock."""
    stored = [(bytes(entry.words), entry.corrections, entry.unreadable) for entry in entries]
    normaliser = normaliser_at(Ledger.load())
    now = zip(entries, Batch(entries, normaliser).words_so_far(), stored, strict=True)
    # A hold may rest on an expert's rule that has gone, though the same word is now guessed.
    held = set(spelling_holds(entries).values_list("message", flat=True))
    return Batch(
        [entry for entry, words, was in now if (words, entry.corrections, False) != was or entry.pk in held],
        normaliser,
    )


def usage_is_due(ledger: Ledger) -> bool:
    counted = Usage.objects.values_list("entries", flat=True).first() or 0
    return ledger.entries >= max(FEWEST_FOR_USAGE, counted * USAGE_GROWTH)


def learn_usage() -> None:
    entries, matrix = Ledger.load().entries, current_matrix()
    counts = count_usage(matrix)
    with changing():
        Usage(pk=1, counts=counts, entries=entries).save()
        spelling_changed()
        reread_later(np.unique(matrix.message_id[-REREAD_AFTER_USAGE:])[::-1])
