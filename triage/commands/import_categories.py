"""Import a coding scheme: categories with their parents, definitions and keywords. Nothing is removed."""

import argparse
import sys

from triage.commands._columns import add_column_option

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        help="CSV, TSV, XLSX, ODS or JSON Lines, with a category column; "
        "parent, definition, kind, restricted and keywords are optional",
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and store nothing")
    add_column_option(parser, ("category", "parent", "definition", "kind", "restricted", "keywords"))


def run(options: argparse.Namespace) -> None:
    from ingest.tables.kinds import read_scheme
    from triage.setup.workbench.schemes import import_scheme

    report = import_scheme(None, read_scheme(options.file, dict(options.column)), dry_run=options.dry_run)
    print(report.summary)
    if report.unattended:
        names = ", ".join(report.unattended)
        print(f"Nobody is cleared for {names}. Clear someone on the Team page.", file=sys.stderr)
