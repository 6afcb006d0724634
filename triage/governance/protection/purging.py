"""Clears what erased and redacted texts leave behind: words, their counts, old models and stale bytes."""

import numpy as np
from django.db.models import Max
from numpy.typing import NDArray

from triage.categories.backlog import failed_refits
from triage.categories.matrix.cache import current_matrix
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


def purge_later() -> None:
    """Call it in the transaction that removes the text."""
    Purge.objects.create()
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
    purges = list(Purge.objects.filter(awaited_fits__isnull=True).values_list("pk", flat=True))
    if purges:
        _delete_unused_words()
        _prune_usage()
        with changing():
            mark_stale(Category.objects.values_list("pk", flat=True))
            awaited = dict(Category.objects.values_list("pk", "changes"))
            Purge.objects.filter(pk__in=purges).update(awaited_fits=awaited)
    return len(purges)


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
    unfitted = _not_refitted(ready[-1], fitted)
    refitted = ModelVersion.objects.exclude(category__in=unfitted)
    kept = refitted.values("category").annotate(newest=Max("pk")).values("newest")
    ModelVersion.objects.exclude(pk__in=kept).only("pk").delete()
    mark_stale(unfitted)  # One of them may have been fitted a moment ago.
    _prune_usage()  # A count that was under way may have been saved since.
    schedule_cleanup()
    return Purge.objects.filter(pk__in=[purge.pk for purge in ready]).delete()[0]


def _not_refitted(purge: Purge, fitted: dict[int, int]) -> set[int]:
    return {pk for pk, changes in fitted.items() if changes < (purge.awaited_fits or {}).get(str(pk), 0)}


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
