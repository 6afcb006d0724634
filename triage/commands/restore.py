"""Bring back the database and secret key from a backup of either database. Stop the server first."""

import argparse
import shutil
import signal
import sys
from pathlib import Path

from triage.commands._passphrase import add_passphrase_argument, read_passphrase


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a file that `backup` wrote, or - for standard input")
    parser.add_argument("--replace", action="store_true", help="overwrite the database that is here")
    add_passphrase_argument(parser)


def run(options: argparse.Namespace) -> None:
    import django

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the copies are deleted.
    django.setup()
    from triage.core.workspaces import workspace
    from triage.setup.backups.restoring import restore_backup

    path, passphrase = Path(options.file), read_passphrase(options) or ""
    with workspace() as folder:
        if options.file == "-":  # A ZIP file is read from its end.
            path = folder / "piped"
            with path.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
        made_at = restore_backup(path, replace=options.replace, passphrase=passphrase)
    print(f"Restored the backup of {made_at}.")
