"""Reads old messages again, when keywords, spelling rules, usage, languages or their own text change."""

import itertools
import logging
from collections.abc import Collection, Sequence

import numpy as np
from django.db import InterfaceError, OperationalError, connection
from django.db.models import F

from triage.categories.matrix.arrays import BLOCK_ROWS, Matrix, Rows, written_words
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.id_sets import among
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

STEP = 2000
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
        _find_messages()
    else:
        message_ids = np.frombuffer(task.message_ids, "<i8")
        _reread(message_ids[task.done : task.done + STEP].tolist())
        with changing():
            Rereading.objects.filter(pk=task.pk).update(done=task.done + STEP)
            if task.done + STEP >= len(message_ids):
                task.delete()
                _refit_if_due()
    return 1


def _find_messages() -> None:
    """One search of the vocabulary and the matrix serves all the edits that wait."""
    edits, matrix = list(Rereading.objects.filter(message_ids=None)[:STEP]), current_matrix()
    rows = np.union1d(
        _rows_near(matrix, sorted({word for edit in edits for word in edit.words})),
        _rows_with_phrases(matrix, {phrase for edit in edits for phrase in edit.phrases}),
    )
    with changing():
        Rereading.objects.filter(pk__in=[edit.pk for edit in edits]).delete()
        reread_later(np.sort(matrix.message_id[rows])[::-1])
        _refit_if_due()


def _refit_if_due() -> None:
    """Only once all is read, and only if many messages have other words than they had."""
    is_due = Ledger.objects.filter(reworded__gt=FEWEST_FOR_REFIT)
    if not Rereading.objects.exists() and is_due.update(reworded=0):
        mark_stale(Category.objects.values_list("pk", flat=True))


def _rows_with_phrases(matrix: Matrix, phrases: Collection[str]) -> Rows:
    """Those that have all the words of one, in any order."""
    words = {phrase for phrase in phrases if " " not in phrase}
    found = [_rows_with(matrix, _marked(matrix, words))]
    for parts in (set(phrase.split()) for phrase in phrases if phrase not in words):
        found.append(_rows_with(matrix, _marked(matrix, parts), fewest=len(parts)))
    return np.concatenate(found)


def _rows_near(matrix: Matrix, changed: Sequence[str]) -> Rows:
    if not changed:
        return np.empty(0, np.intp)
    normaliser, affected = normaliser_at(Ledger.load()), set(changed)
    stored = Word.objects.values_list("text", flat=True).iterator(WORDS_AT_ONCE)
    while words := list(itertools.islice(stored, WORDS_AT_ONCE)):
        affected.update(normaliser.affected_words(changed, words))
    # A new keyword is no longer corrected, which changes only the messages where it was.
    left_alone = set(filter(normaliser.leaves_alone, changed))
    return np.union1d(
        _rows_with(matrix, _marked(matrix, affected - left_alone)),
        _rows_correcting(matrix, _marked(matrix, left_alone)),
    )


def _marked(matrix: Matrix, words: Collection[str]) -> np.ndarray:
    marks = np.zeros(matrix.width, np.float32)
    marks[[word_id for word_id in ids_of(words).values() if word_id < matrix.width]] = 1
    return marks


def _rows_with(matrix: Matrix, marks: np.ndarray, fewest: int = 1) -> Rows:
    found = [block.start + np.flatnonzero(bag @ marks >= fewest) for block, bag in matrix.bag_blocks()]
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
        batch = _reading_differently(list(entries.filter(among(message_ids))))
    except (OperationalError, InterfaceError, MemoryError):
        raise
    except Exception:
        if len(message_ids) == 1:
            logger.exception("Message %d could not be read again", *message_ids)
            return
        _reread(message_ids[: len(message_ids) // 2])
        _reread(message_ids[len(message_ids) // 2 :])
        return
    if not (read := {(entry.pk, entry.message.text, entry.translation) for entry in batch.entries}):
        return
    holding.screen(batch, keywords_only=True)
    changed_ids = [entry.pk for entry in batch.entries]
    with changing() as revision:
        if set(entries.filter(among(changed_ids)).values_list("pk", "message__text", "translation")) != read:
            reread_later(changed_ids)  # One was redacted, erased or translated meanwhile.
            return
        batch.number_words()
        _store_words(batch.entries, revision)
        follow_rereading(batch.entries, batch.findings)
        holding.hold_by_models(batch)


def _store_words(entries: Sequence[Entry], revision: int) -> None:
    """Building a query for each entry would take ten times as long, and all of it under the lock."""
    columns = "revision = %s, words = %s, corrections = %s, fold = %s, unreadable = %s"
    rows: list[tuple] = [
        (revision, each.words, each.corrections, each.fold, each.unreadable, each.pk) for each in entries
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {Entry._meta.db_table} SET {columns} WHERE message_id = %s", rows)
    Ledger.objects.update(reworded=F("reworded") + len(entries))


def _reading_differently(entries: list[Entry]) -> Batch:
    """The entries whose words would change. Most would not, and finding that out needs no lock."""
    stored = [(bytes(entry.words), entry.corrections, entry.unreadable) for entry in entries]
    batch = Batch(entries, normaliser_at(Ledger.load()))
    now = zip(entries, batch.words_so_far(), stored, strict=True)
    # A hold may rest on an expert's rule that has gone, though the same word is now guessed.
    held = set(spelling_holds(entries).values_list("message", flat=True))
    batch.keep([(words, entry.corrections, False) != was or entry.pk in held for entry, words, was in now])
    return batch


def usage_is_due(ledger: Ledger) -> bool:
    counted = Usage.objects.values_list("entries", flat=True).first() or 0
    return ledger.entries >= max(FEWEST_FOR_USAGE, counted * USAGE_GROWTH)


def learn_usage() -> None:
    entries, matrix = Ledger.load().entries, current_matrix()
    counts = count_usage(matrix)
    with changing():
        known = ids_of(counts)  # An erasure may have taken some words meanwhile.
        Usage(pk=1, counts={word: counts[word] for word in counts if word in known}, entries=entries).save()
        spelling_changed()
        reread_later(np.unique(matrix.message_id[-REREAD_AFTER_USAGE:])[::-1])
