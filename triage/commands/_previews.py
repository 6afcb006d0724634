"""What the commands that import a file share."""

import argparse
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ingest.tables.preview import Preview


def add_dry_run_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and store nothing")


def say(*lines: str) -> None:
    """On standard error, and after the results so far."""
    sys.stdout.flush()
    for line in lines:
        print(line, file=sys.stderr)


def show(preview: "Preview") -> None:
    print(preview.figures)
    say(*preview.remarks)
