"""A backup is a ZIP file of the database, the key that opens its numbers, and a manifest."""

import json
import sqlite3
import zipfile
import zlib
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from lexicons.errors import InputError
from triage.core.workspaces import workspace
from triage.setup.backups.encryption import decrypted, encrypt
from triage.setup.backups.readers import PostgresqlDump, Snapshot, SqliteFile
from triage.setup.backups.snapshots import take_snapshot

MANIFEST, KEY, DATABASE = "manifest.json", "secret_key", "database"
READERS = {"SQLite": SqliteFile, "PostgreSQL": PostgresqlDump}


class Backup(NamedTuple):
    made_at: str
    migrations: list[tuple[str, str]]
    key: str
    snapshot: Snapshot


def write_backup(target: IO[bytes], passphrase: str = "") -> None:
    manifest = {
        "made_at": timezone.now().isoformat(timespec="seconds"),
        "engine": connection.display_name,
        "migrations": sorted(MigrationRecorder(connection).applied_migrations()),
    }
    with workspace() as folder:
        take_snapshot(folder / DATABASE)
        plain = folder / "backup.zip"
        with zipfile.ZipFile(
            plain if passphrase else target, "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive:
            archive.writestr(MANIFEST, json.dumps(manifest))
            archive.writestr(KEY, settings.SECRET_KEY)
            archive.write(folder / DATABASE, DATABASE)
        if passphrase:
            encrypt(plain, target, passphrase)


def read_backup(file: Path, folder: Path, passphrase: str = "") -> Backup:
    """Unpacks the whole of it into `folder`, and checks that this release can load it."""
    try:
        with zipfile.ZipFile(decrypted(file, folder / "backup.zip", passphrase)) as archive:
            archive.extract(DATABASE, folder)
            manifest, key = json.loads(archive.read(MANIFEST)), archive.read(KEY).decode()
        migrations = [(app, name) for app, name in manifest["migrations"]]
        if set(migrations) - MigrationLoader(None).disk_migrations.keys():
            raise InputError("This backup is from a newer release of SMS Triage. Upgrade first.")
        return Backup(manifest["made_at"], migrations, key, READERS[manifest["engine"]](folder / DATABASE))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, sqlite3.DatabaseError, EOFError, KeyError, TypeError, ValueError):
        raise InputError("This file is damaged, or is not a backup of SMS Triage.") from None
