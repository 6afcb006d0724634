"""Every change to what the matrix holds goes through `changing()`, and then `touch()` or `close()`."""

import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import F

from triage.categories.matrix.arrays import Matrix, Rows
from triage.categories.matrix.id_sets import among, packed
from triage.categories.models import Category, Closure, Entry, Ledger, State
from triage.core.wakeups import wake

_open = threading.local()


def is_changing() -> bool:
    return getattr(_open, "revision", None) is not None


@contextmanager
def changing() -> Iterator[int]:
    """A transaction that is the only one changing entries, on any database. Keep it short.

    Revisions commit in order, so a reader that has seen one has seen all before it. Calls may be nested.
    """
    if is_changing():
        yield _open.revision
        return
    with transaction.atomic():
        _open.revision = _next_revision()
        try:
            yield _open.revision
        finally:
            _open.revision = None


def _next_revision() -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {Ledger._meta.db_table} SET revision = revision + 1 RETURNING revision")
        for (revision,) in cursor.fetchall():
            return revision
    Ledger.objects.get_or_create(pk=1)
    return _next_revision()


def touch(message_ids: Iterable[int], **fields: Any) -> int:
    """Say that these messages' verdicts or restrictions changed, and set any fields of their entries."""
    with changing() as revision:
        return Entry.objects.filter(pk__in=list(message_ids)).update(revision=revision, **fields)


def close(matrix: Matrix, rows: Rows, seen: int) -> int:
    """Closes the open ones as not reviewed, except any that has changed since the revision `seen`.

    Read `seen` before the matrix. The entries keep their revisions, and one `Closure` stands for them all.
    """
    with changing() as revision:
        changed = Entry.objects.filter(revision__gt=seen).values_list("pk", flat=True)
        rows = rows[(matrix.state[rows] == State.OPEN.value) & ~matrix.mask_of(changed)[rows]]
        Closure.objects.create(revision=revision, messages=packed(matrix, rows))
        entries = Entry.objects.filter(among(matrix.message_id[rows]), state=State.OPEN)
        return entries.update(state=State.NOT_REVIEWED)


def mark_stale(category_ids: Iterable[int]) -> None:
    Category.objects.filter(pk__in=list(category_ids)).update(changes=F("changes") + 1)
    wake("categories.refit")


def rebuild_matrices() -> None:
    """For changes too wide to list, such as deleted messages or a restored backup."""
    with changing():
        Ledger.objects.update(epoch=uuid.uuid4())
