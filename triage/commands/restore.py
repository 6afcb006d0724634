"""Bring back the database and secret key from a backup. Stop the server first."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from lexicons.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a file that `backup` wrote, or - for standard input")
    parser.add_argument("--replace", action="store_true", help="overwrite the database that is here")


def run(options: argparse.Namespace) -> None:
    import django

    django.setup()
    from django.conf import settings
    from django.db import Error

    from triage.files.backups import restore_backup

    piped = options.file == "-"
    with tempfile.TemporaryFile(dir=settings.DATA_DIR) if piped else Path(options.file).open("rb") as file:
        if piped:  # A ZIP file is read from its end.
            shutil.copyfileobj(sys.stdin.buffer, file)
        try:
            made_at = restore_backup(file, replace=options.replace)
        except Error as error:
            raise InputError(f"The database is not available: {str(error).splitlines()[0]}") from None
    print(f"Restored the backup of {made_at}.")
