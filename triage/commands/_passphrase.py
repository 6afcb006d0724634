"""A backup's passphrase. It is never an argument, since other users can see a command line."""

import argparse
from pathlib import Path

from lexicons.errors import InputError


def add_passphrase_argument(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # Otherwise `--passphrase WORDS` would be taken for this option.
    parser.add_argument(
        "--passphrase-file",
        type=Path,
        metavar="FILE",
        help="a file whose first line is the passphrase (default: TRIAGE_BACKUP_PASSPHRASE, if it is set)",
    )


def read_passphrase(options: argparse.Namespace) -> str | None:
    """None if the operator gave none, which is not the same as an empty one."""
    from triage.environment import BACKUP_PASSPHRASE

    if options.passphrase_file is None:
        return BACKUP_PASSPHRASE
    try:
        return options.passphrase_file.read_text(encoding="utf-8-sig").partition("\n")[0]
    except UnicodeDecodeError:
        raise InputError("The passphrase file must be text in UTF-8.") from None
