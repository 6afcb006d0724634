"""Write the database and its secret key to one file. Safe while serving."""

import argparse
import signal
import sys
from contextlib import nullcontext
from pathlib import Path

from lexicons.errors import InputError
from triage.commands._passphrase import add_passphrase_argument, read_passphrase

SHORTEST_PASSPHRASE = 12


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="the file to create, or - for standard output")
    add_passphrase_argument(parser)


def run(options: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the copies are deleted.
    path, is_piped, passphrase = Path(options.file), options.file == "-", read_passphrase(options)
    if passphrase is not None and len(passphrase) < SHORTEST_PASSPHRASE:
        raise InputError(f"The passphrase must be at least {SHORTEST_PASSPHRASE} characters long.")
    if path.suffix == ".age" and not passphrase:
        raise InputError("To encrypt the backup, set TRIAGE_BACKUP_PASSPHRASE or add --passphrase-file.")
    if is_piped and sys.stdout.isatty():
        raise InputError("Send the backup to a file or a pipe, not to the terminal.")
    if not is_piped and (path.exists() or not path.parent.is_dir()):
        raise InputError(f"{path} must be a new file in a folder that exists.")

    import django
    from django.conf import settings

    django.setup()
    from triage.core.startup import check_database, database_errors_in_one_line, startup_lock
    from triage.core.workspaces import new_private_file
    from triage.setup.backups.archives import write_backup
    from triage.setup.backups.snapshots import has_database

    name = settings.DATABASES["default"]["NAME"]
    with startup_lock():  # Nothing is migrated, so that a backup before an upgrade holds the old database.
        check_database()
        if not has_database():
            raise InputError(
                f"There is nothing to back up in {name}. Check TRIAGE_DATA_DIR and DATABASE_URL."
            )
    with (
        database_errors_in_one_line(),
        nullcontext(sys.stdout.buffer) if is_piped else new_private_file(path) as file,
    ):
        write_backup(file, passphrase or "")
    if not is_piped:
        advice = "Only its passphrase opens it." if passphrase else "It holds the key: keep it private."
        print(f"Backed up {name} to {path}. {advice}")
