"""Records background work that fails, so that it is shown, and tried again without holding up the rest."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from triage.core.models import Failure

logger = logging.getLogger(__name__)

WHOLE_JOB = 0
CUT_SHORT = "CutShort"
FIRST_WAIT = timedelta(seconds=2)
LONGEST_WAIT = timedelta(minutes=5)


def failures() -> QuerySet[Failure]:
    """A first try that is still running has a row too, but it has not failed."""
    return Failure.objects.filter(count__gt=0)


def record_failure(job: str, error: Exception, item: int = WHOLE_JOB) -> None:
    Failure.objects.get_or_create(job=job, item=item)
    _count_failure(Failure.objects.filter(job=job, item=item), type(error).__name__)


def clear_failure(job: str, item: int = WHOLE_JOB) -> None:
    row = Failure.objects.filter(job=job, item=item)
    if row.exists():  # We read first, to avoid taking SQLite's write lock.
        row.delete()


@contextmanager
def attempt(job: str, item: int) -> Iterator[None]:
    """One try at one item. An error is logged and recorded, and does not reach the caller.

    The try is recorded before it starts, because running out of memory can kill the worker.
    """
    Failure.objects.update_or_create(job=job, item=item, defaults={"running": True})
    try:
        yield
    except Exception as error:
        logger.exception("Job %s failed for item %d, and will try it again", job, item)
        record_failure(job, error, item)
    else:
        clear_failure(job, item)


def failed_items(job: str) -> dict[int, Failure]:
    """Call it at the start of a job that is not shared. A try still marked as running was interrupted."""
    rows = Failure.objects.filter(job=job).exclude(item=WHOLE_JOB)
    found = list(rows)
    if any(failure.running for failure in found):
        _count_failure(rows.filter(running=True), CUT_SHORT)
        found = list(rows.all())
    return {failure.item: failure for failure in found}


def is_backing_off(failure: Failure) -> bool:
    """The wait doubles with each failure. A clock that was set back ends it."""
    wait = min(FIRST_WAIT * 2 ** min(failure.count - 1, 20), LONGEST_WAIT)
    return timedelta(0) <= timezone.now() - failure.at < wait


def _count_failure(rows: QuerySet[Failure], error: str) -> None:
    rows.update(count=F("count") + 1, error=error[:100], at=timezone.now(), running=False)
