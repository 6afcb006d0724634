"""A backup is a ZIP file of the database, the key that opens its numbers, and a manifest."""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from ingest.models import Outgoing
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.categories.ledger import rebuild_matrices
from triage.core.startup import open_database
from triage.files.snapshots import load_snapshot, take_snapshot

MANIFEST, KEY, DATABASE = "manifest.json", "secret_key", "database"


def write_backup(target: IO[bytes]) -> None:
    manifest = {
        "made_at": timezone.now().isoformat(timespec="seconds"),
        "engine": connection.display_name,
        "migrations": sorted(MigrationRecorder(connection).applied_migrations()),
    }
    with (
        _workspace() as folder,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        take_snapshot(Path(folder, DATABASE))
        archive.writestr(MANIFEST, json.dumps(manifest))
        archive.writestr(KEY, settings.SECRET_KEY)
        archive.write(Path(folder, DATABASE), DATABASE)


def restore_backup(source: IO[bytes], *, replace: bool) -> str:
    """Returns when the backup was made. Nothing changes until all of it has been unpacked and checked."""
    with _workspace() as folder:
        manifest, key = _unpack(source, Path(folder))
        _check_fit(manifest, key)
        if not replace and _has_tables():
            raise InputError("There is a database here already. Add --replace to overwrite it.")
        load_snapshot(Path(folder, DATABASE))
        if not os.environ.get("TRIAGE_SECRET_KEY"):
            Path(folder, KEY).chmod(0o600)
            Path(folder, KEY).replace(settings.DATA_DIR / KEY)
    settings.SECRET_KEY = key
    shutil.rmtree(settings.DATA_DIR / "cache", ignore_errors=True)
    open_database()
    rebuild_matrices()  # Other machines have caches too.
    _hold_unsent_texts()
    audit(None, "restore", f"backup of {manifest['made_at']}")
    return manifest["made_at"]


def _workspace() -> tempfile.TemporaryDirectory[str]:
    """Beside the database, which is as private as its copy should be, and roomier than /tmp."""
    return tempfile.TemporaryDirectory(prefix="backup-", dir=settings.DATA_DIR)


def _unpack(source: IO[bytes], folder: Path) -> tuple[dict[str, Any], str]:
    try:
        with zipfile.ZipFile(source) as archive:
            archive.extractall(folder, [KEY, DATABASE])
            return json.loads(archive.read(MANIFEST)), archive.read(KEY).decode()
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError):
        raise InputError("This file is damaged, or is not a backup of SMS Triage.") from None


def _check_fit(manifest: dict[str, Any], key: str) -> None:
    if manifest["engine"] != connection.display_name:
        raise InputError(
            f"This is a backup of {manifest['engine']}, but DATABASE_URL selects {connection.display_name}."
        )
    if {tuple(name) for name in manifest["migrations"]} - MigrationLoader(None).disk_migrations.keys():
        raise InputError("This backup is from a newer release of SMS Triage. Upgrade first.")
    if os.environ.get("TRIAGE_SECRET_KEY") and key != settings.SECRET_KEY:
        raise InputError(f"TRIAGE_SECRET_KEY is not this backup's key. Unset it, or copy the backup's {KEY}.")


def _has_tables() -> bool:
    return bool(connection.introspection.table_names())


def _hold_unsent_texts() -> None:
    """What was waiting at the backup may have gone out since, so a person decides whether to send it."""
    Outgoing.objects.filter(state__in=[Outgoing.State.QUEUED, Outgoing.State.SENDING]).update(
        state=Outgoing.State.UNKNOWN,
        reason="Restored from a backup; it may have been sent since.",
        needs_attention=True,
    )
