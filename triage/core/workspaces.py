"""Folders for short-lived copies of the database. Erasure misses a copy, so none may outlive its use.

A process locks its folder while it works. The system frees the lock however the process ends, so a
folder that can be locked has been abandoned.
"""

import fcntl
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings

PREFIX = "backup-unfinished-"
DRAFT_LINK = "draft"
# Release 0.1.0 left folders whose names an operator might choose too, so their contents must also match.
OLD_FOLDER = re.compile(r"backup-[a-z0-9_]{8}")
OLD_FILE = re.compile(r"database(-journal|-wal|-shm)?|secret_key")


@contextmanager
def workspace() -> Iterator[Path]:
    """A temporary folder beside the database. That place is private, and has more room than /tmp."""
    with ExitStack() as stack:
        with _locked(settings.DATA_DIR):  # No sweep may find the folder before it is locked.
            folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=settings.DATA_DIR))
            stack.enter_context(_locked(folder))
        stack.callback(_delete, folder)
        yield folder


@contextmanager
def new_private_file(path: Path) -> Iterator[IO[bytes]]:
    """The name appears only once the file is whole, and only its owner can read it."""
    draft = path.absolute().with_name(f".{secrets.token_hex(8)}.unfinished")
    with workspace() as folder:
        (folder / DRAFT_LINK).symlink_to(draft)  # A sweep can then find the draft, wherever it is.
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        with suppress(OSError), _opened(path.parent) as parent:  # Some file systems cannot sync a folder.
            os.fsync(parent)


def sweep_workspaces() -> int:
    """Deletes what killed processes left, and returns how many folders that was."""
    swept = 0
    with _locked(settings.DATA_DIR):
        for folder in settings.DATA_DIR.glob("backup-*/"):
            with suppress(BlockingIOError, FileNotFoundError, PermissionError):
                if _is_workspace(folder):
                    with _locked(folder, fcntl.LOCK_NB):
                        _delete(folder)
                        swept += 1
    return swept


def _is_workspace(folder: Path) -> bool:
    if OLD_FOLDER.fullmatch(folder.name):
        names = [file.name for file in folder.iterdir()]
        return bool(names) and all(map(OLD_FILE.fullmatch, names))
    return folder.name.startswith(PREFIX)


def _delete(folder: Path) -> None:
    with suppress(OSError):  # There may be no draft, or its disk may be gone.
        (folder / DRAFT_LINK).readlink().unlink()
    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    with _opened(folder) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
