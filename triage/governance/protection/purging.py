"""Clears what erased and redacted texts leave behind: words, their counts, old models and stale bytes."""

from collections.abc import Collection

import numpy as np
from django.db.models import Max
from numpy.typing import NDArray

from triage.categories.backlog import failed_refits, may_be_fitting
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.id_sets import contains
from triage.categories.matrix.ledger import changing, mark_stale
from triage.categories.matrix.vocabulary import ids_of
from triage.categories.models import Category, Entry, Ledger, ModelVersion, Usage, Word
from triage.categories.reading.spelling import spelling_changed
from triage.core.failures import WHOLE_JOB
from triage.core.wakeups import wake
from triage.governance.protection.models import Purge
from triage.governance.protection.vacuuming import database_file, empty_log, schedule_cleanup, vacuum_now

WORDS_AT_ONCE = 1000
MOST_REFIT_JOB_FAILURES = 10  # After this many in a row, we wait for no category.


def purge_later(message_ids: Collection[int] | None = None) -> None:
    """Call it in the transaction that removes the text. Name the messages, or every model is fitted again."""
    Purge.objects.create(message_ids=None if message_ids is None else list(message_ids))
    wake("protection.purge")


def purge_now(*, has_worker: bool = True) -> bool:
    """Does all that need not wait for a refit, and returns whether the files hold no copy of the texts.

    VACUUM stops writes, so it is left to the worker if there is one.
    """
    purge_words()
    if has_worker and database_file():
        empty_log()
        return False
    return vacuum_now()


def purge_words() -> int:
    new = Purge.objects.filter(awaited_fits__isnull=True)
    if purges := dict(new.values_list("pk", "message_ids")):
        _delete_unused_words()
        _prune_usage()
        taught = Category.objects.all()
        if None not in purges.values():
            taught = taught.filter(pk__in=_taught_by([pk for ids in purges.values() for pk in ids or ()]))
        with changing():
            # A request and a worker may both have come this far, and one refit is enough.
            if (ours := new.filter(pk__in=list(purges))).exists():
                mark_stale(taught.values_list("pk", flat=True))
                ours.update(awaited_fits=dict(taught.values_list("pk", "changes")))
    return len(purges)


def _taught_by(message_ids: list[int]) -> set[int]:
    """The categories with a model that was fitted on any of these, or that may be about to have one."""
    if not message_ids:
        return set()
    # These are asked for first. A fit that ends meanwhile is then among the stored ones.
    taught, ids = set(may_be_fitting(Ledger.load()).values_list("pk", flat=True)), np.array(message_ids)
    for pk, messages in ModelVersion.objects.values_list("category", "training_set__messages"):
        if pk not in taught and (messages is None or contains(messages, ids).any()):
            taught.add(pk)
    return taught


def purge_models() -> int:
    """Deletes the models that saw the texts, once each category has been refitted or its refit has failed."""
    waiting = list(Purge.objects.filter(awaited_fits__isnull=False).order_by("pk"))
    if not waiting:
        return 0
    fitted = dict(Category.objects.values_list("pk", "fitted_changes"))
    # A try that is running may have read the texts, and may yet save a model.
    failing = set(failed_refits().filter(running=False).values_list("item", flat=True))
    if failed_refits().filter(item=WHOLE_JOB, count__gte=MOST_REFIT_JOB_FAILURES).exists():
        failing.update(fitted)
    ready = [purge for purge in waiting if _not_refitted(purge, fitted) <= failing]
    if not ready:
        return 0
    # A category whose fit fails loses its last model too, and keywords alone rank it.
    unfitted = {pk for purge in ready for pk in _not_refitted(purge, fitted)}
    theirs = ModelVersion.objects.filter(category__in={pk for purge in ready for pk in _awaited(purge)})
    kept = theirs.exclude(category__in=unfitted).values("category").annotate(newest=Max("pk"))
    theirs.exclude(pk__in=kept.values("newest")).only("pk").delete()
    mark_stale(unfitted)  # One of them may have been fitted a moment ago.
    schedule_cleanup()
    return Purge.objects.filter(pk__in=[purge.pk for purge in ready]).delete()[0]


def _awaited(purge: Purge) -> dict[int, int]:
    return {int(pk): changes for pk, changes in (purge.awaited_fits or {}).items()}


def _not_refitted(purge: Purge, fitted: dict[int, int]) -> set[int]:
    return {pk for pk, changes in _awaited(purge).items() if fitted.get(pk, changes) < changes}


def _delete_unused_words() -> None:
    seen = Ledger.load().revision
    stored = np.fromiter(Word.objects.values_list("pk", flat=True).iterator(50_000), np.int64)
    matrix = current_matrix()
    is_used = np.zeros(max(matrix.width, stored.max(initial=0) + 1), bool)
    for _rows, bag in matrix.bag_blocks():
        is_used[bag.indices] = True
    unused = stored[~is_used[stored]]
    for start in range(0, len(unused), WORDS_AT_ONCE):
        with changing() as revision:
            fresh = _words_written_since(seen)
            is_used[fresh[fresh < len(is_used)]] = True
            some, seen = unused[start : start + WORDS_AT_ONCE], revision
            Word.objects.filter(pk__in=some[~is_used[some]].tolist()).delete()


def _words_written_since(revision: int) -> NDArray[np.int32]:
    blobs = Entry.objects.filter(revision__gt=revision).values_list("words", flat=True)
    return np.frombuffer(b"".join(blobs), "<i4")


def _prune_usage() -> None:
    usage = Usage.load()
    known = ids_of(usage.counts)
    if len(known) < len(usage.counts):
        counts = {word: count for word, count in usage.counts.items() if word in known}
        with changing():
            Usage.objects.filter(entries=usage.entries).update(counts=counts)
            spelling_changed()
