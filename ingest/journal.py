"""A file in the data folder that remembers what a restored backup must not undo, such as a STOP.

Each line is a JSON object. It names people and messages by keyed hashes only. Lines are only ever added.
"""

import fcntl
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from ingest.crypto import keyed_hash

Line = dict[str, Any]


def path() -> Path:
    return settings.DATA_DIR / "journal.jsonl"


def append(kind: str, lines: Iterable[Line]) -> None:
    """The lines are on the disk when this returns. `lines` is read while other processes wait."""
    with open(path(), "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        for line in lines:
            stamped = {"kind": kind, "key": _key_mark(), "at": timezone.now().timestamp(), **line}
            # The line break comes first, so a line that a crash cut short cannot spoil the next one.
            file.write(b"\n" + json.dumps(stamped).encode())
        file.flush()
        os.fsync(file.fileno())
    # A new file survives a power cut only once its folder has been synced too.
    folder = os.open(path().parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def read(kind: str) -> list[Line]:
    """The lines in the order of writing, without those that are damaged or were written under another key."""
    lines, mark = [], _key_mark()
    with suppress(FileNotFoundError), path().open("rb") as file:
        for written in file:
            with suppress(ValueError, KeyError, TypeError):
                line = json.loads(written)
                if line["key"] == mark and line["kind"] == kind:
                    lines.append(line)
    return lines


def _key_mark() -> str:
    return keyed_hash("journal", "key")[:12]
