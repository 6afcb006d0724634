"""Write the database and its secret key to one file. Safe while serving."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from lexicons.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="the ZIP file to create, or - for standard output")


def run(options: argparse.Namespace) -> None:
    import django

    django.setup()  # Without migrating, so that a backup before an upgrade holds the old database.
    from django.conf import settings
    from django.db import Error

    from triage.files.backups import write_backup

    try:
        if options.file == "-":
            if sys.stdout.isatty():
                raise InputError("Send the backup to a file or a pipe, not to the terminal.")
            write_backup(sys.stdout.buffer)
            return
        path = Path(options.file)
        if path.exists() or not path.parent.is_dir():
            raise InputError(f"{path} must be a new file in a folder that exists.")
        # The name appears only once the file is whole, and only its owner can read it.
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                write_backup(draft)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(path)
    except Error as error:
        raise InputError(f"The database could not be copied: {str(error).splitlines()[0]}") from None
    print(f"Backed up {settings.DATABASES['default']['NAME']} to {path}. It holds the key: keep it private.")
