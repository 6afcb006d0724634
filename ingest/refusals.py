"""Keeps the causes of refusals for the gateway's page, without letting a flood of them fill the disk."""

import contextlib
import re
import threading
import time
from collections import Counter

from django.db import Error, transaction
from django.db.models import F
from django.utils import timezone

from ingest.intake import short
from ingest.models import Gateway, Refusal
from lexicons.numbers import replace_numbers

WRITE_EVERY_SECONDS = 1.0
POSITION_IN_JSON = re.compile(r": line \d+ column.*")

_lock = threading.Lock()
_unwritten: Counter[tuple[int, str]] = Counter()
_written_at: dict[tuple[int, str], float] = {}


def without_numbers(reason: object) -> str:
    """A gateway's own words often quote the recipient's number."""
    cleared = replace_numbers(str(reason)[:1000], lambda number: "…", in_words=True)
    return short(cleared.replace("+…", "…").strip())


def note_refusal(gateway: Gateway, cause: str) -> None:
    """The first refusal is written at once. Others in the same second are added to the next write."""
    key = gateway.pk, without_numbers(POSITION_IN_JSON.sub(".", cause))
    with _lock:
        _unwritten[key] += 1
        if time.monotonic() < _written_at.get(key, 0) + WRITE_EVERY_SECONDS:
            return
        _written_at[key], count = time.monotonic(), _unwritten.pop(key)
    with contextlib.suppress(Error), transaction.atomic():
        refusal, _ = Refusal.objects.get_or_create(gateway=gateway, cause=key[1])
        Refusal.objects.filter(pk=refusal.pk).update(count=F("count") + count, last_at=timezone.now())


def refusals_of(gateway: Gateway, limit: int) -> list[Refusal]:
    """The latest. Their counts include what this process has not written yet."""
    refusals = list(gateway.refusals.all()[:limit])
    for refusal in refusals:
        refusal.count += _unwritten.get((gateway.pk, refusal.cause), 0)
    return refusals
