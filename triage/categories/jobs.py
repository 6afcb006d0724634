import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.db.models import Sum
from django.utils import timezone

from ingest.models import Message
from triage.categories.backlog import (
    BATCH_SIZE,
    REFIT_JOB,
    awaited_categories,
    new_messages,
    stale_categories,
)
from triage.categories.learning.scores import rankers_for
from triage.categories.learning.summaries import prepare_panels
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.word_rows import index_rows
from triage.categories.models import Category, Ledger, Rereading
from triage.categories.reading import message_language, rereading
from triage.categories.reading.languages import follow_languages
from triage.categories.reading.spelling import normaliser_at
from triage.categories.screen import screening, sweeps
from triage.core.failures import clear_failure, failed_items, is_backing_off
from triage.core.jobs import Queue, job
from triage.core.models import Failure

# On a large installation verdicts never stop, and refits back to back would take a whole core from the pages.
SMALLEST_RESTING_ENTRIES = 100_000
SHORTEST_RESTING_REFIT_SECONDS = 10  # A small installation may have hundreds of categories.
REST_FACTOR = 4
LONGEST_REST_SECONDS = 45
QUIET_SECONDS = 5
FLOOD_WINDOW = timedelta(seconds=2)


@dataclass
class _Rest:
    """A pause between refits. It ends early once the changes have stopped, as after a burst of readings.

    A change after such a lull does not wait. Nor does the next, since an erasure or an edit often brings two.
    """

    until: float = 0.0
    changes: int = 0
    changed_at: float = 0.0

    def begin(self, worked_seconds: float) -> None:
        self.changed_at = time.monotonic()
        self.until = self.changed_at + min(REST_FACTOR * worked_seconds, LONGEST_REST_SECONDS)

    def is_over(self) -> bool:
        return time.monotonic() >= self.until

    def was_quiet(self) -> bool:
        """Whether nothing had changed for a while, up to the last time that this was asked."""
        now, changes = time.monotonic(), Category.objects.aggregate(total=Sum("changes", default=0))["total"]
        was_quiet = now - self.changed_at >= QUIET_SECONDS
        if changes != self.changes:
            self.changes, self.changed_at = changes, now
        return was_quiet


_rest = _Rest()
_warmed: set[Path] = set()


@job(Queue.SLOW, every=0.5)
def refit() -> int:
    started, ledger = time.monotonic(), Ledger.load()
    failed = _failed_categories(ledger)
    backing_off = [pk for pk, failure in failed.items() if is_backing_off(failure)]
    categories = list(awaited_categories().exclude(pk__in=backing_off))
    follows_lull = _rest.was_quiet()
    if not categories and (follows_lull or _rest.is_over()):
        # While a flood is being read, only people's own changes are worth a refit.
        is_calm = not _is_flooded() and not Rereading.objects.exists()
        stale = stale_categories(ledger, with_growth=is_calm)
        categories = list(stale.exclude(pk__in=backing_off).order_by("fitted_entries"))
    if categories:
        from triage.categories.learning.refit import (
            refit_categories,  # Only this worker needs the fitting code.
        )

        refit_categories(categories, failed)
        seconds = time.monotonic() - started
        if ledger.entries >= SMALLEST_RESTING_ENTRIES or seconds >= SHORTEST_RESTING_REFIT_SECONDS:
            _rest.begin(0 if follows_lull else seconds)
    return len(categories)


# Its steps are short, and in this worker the dictionaries are loaded already.
@job(Queue.FAST, every=0.5)
def reread() -> int:
    return 0 if _is_flooded() else rereading.reread_step()


# This worker has the detector loaded already.
@job(Queue.FAST, every=2)
def sweep_languages() -> int:
    return 0 if _is_flooded() else message_language.sweep_step()


@job(Queue.SLOW, every=1)
def follow_vocabulary() -> int:
    if rereading.usage_is_due(Ledger.load()) and not _is_flooded():
        rereading.learn_usage()
        return 1
    return follow_languages()


@job(Queue.FAST, every=2)
def warm_normaliser() -> None:
    """Spares the first message after a start from waiting for the dictionaries and the language detector."""
    ledger = Ledger.load()
    normaliser_at(ledger).read(["a misspeled word"])
    message_language.detector_for(message_language.Basis.at(ledger))


@job(Queue.SLOW, every=2)
def warm_matrix() -> None:
    """Spares the first pages after a start or an import from catching up, and from scoring every row."""
    matrix = current_matrix()
    index_rows(matrix)
    if matrix.folder not in _warmed:
        _warmed.add(matrix.folder)
        rankers = [ranker for ranker in rankers_for(Category.objects.all()) if ranker.version]
        for ranker in rankers:
            ranker.prepare(matrix, len(rankers))


@job(Queue.SLOW, every=10)
def warm_shared_queues() -> None:
    """A refit prepares them too, but they also change when a category is archived or a limit is set."""
    prepare_panels(current_matrix())


def _failed_categories(ledger: Ledger) -> dict[int, Failure]:
    """Forgets those that need no refit any more, such as a category that was removed."""
    if failed := failed_items(REFIT_JOB):
        for pk in failed.keys() - stale_categories(ledger).values_list("pk", flat=True):
            clear_failure(REFIT_JOB, pk)
            del failed[pk]
    return failed


@job(Queue.FAST, every=1)
def warm_screen() -> None:
    """Spares the first message after a start or a fit from waiting for the screen's models."""
    if screening.screened_categories():
        screening.current_screen(with_encoder=True).probabilities(["a few words"])


@job(Queue.SLOW, every=10)
def teach_screen() -> None:
    screening.refit_screen()  # It does not run again at once, so that verdicts gather between fits.


@job(Queue.SLOW, every=1)
def sweep_screen() -> int:
    return sweeps.sweep_step()


def _is_flooded() -> bool:
    """Whether many messages wait, or gateways are pouring them in. Other work then leaves them the cores."""
    now = timezone.now()
    latest = Message.objects.filter(received_at__range=(now - FLOOD_WINDOW, now), gateway__isnull=False)
    return new_messages()[BATCH_SIZE:].exists() or latest[BATCH_SIZE:].exists()
