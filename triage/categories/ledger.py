"""Every change to what the matrix holds goes through `changing()` and `touch()`."""

import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import F

from triage.categories.models import Category, Entry, Ledger
from triage.core.wakeups import wake

_open = threading.local()


def is_changing() -> bool:
    return getattr(_open, "revision", None) is not None


@contextmanager
def changing() -> Iterator[int]:
    """A transaction that is the only one changing entries, on any database. Keep it short.

    Its revision commits in order, so a reader that has seen one has seen all before it. It nests.
    """
    if is_changing():
        yield _open.revision
        return
    with transaction.atomic():
        if not Ledger.objects.update(revision=F("revision") + 1):
            Ledger.objects.get_or_create(pk=1)
            Ledger.objects.update(revision=F("revision") + 1)
        _open.revision = Ledger.objects.values_list("revision", flat=True).get()
        try:
            yield _open.revision
        finally:
            _open.revision = None


def touch(message_ids: Iterable[int], **fields: Any) -> int:
    """Say that these messages' verdicts or restrictions changed, and set any fields of their entries."""
    with changing() as revision:
        return Entry.objects.filter(pk__in=list(message_ids)).update(revision=revision, **fields)


def mark_stale(category_ids: Iterable[int]) -> None:
    Category.objects.filter(pk__in=list(category_ids)).update(changes=F("changes") + 1)
    wake("categories.refit")


def rebuild_matrices() -> None:
    """For changes too wide to list, such as deleted messages or a restored backup."""
    with changing():
        Ledger.objects.update(epoch=uuid.uuid4())
