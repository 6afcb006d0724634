"""Import a coding scheme: categories with their parents, definitions and keywords. Nothing is removed."""

import argparse

from triage.commands._columns import add_column_option
from triage.commands._previews import add_dry_run_option, show

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        help="CSV, TSV, XLSX, ODS or JSON Lines, with a category column; "
        "parent, definition, kind, restricted and keywords are optional",
    )
    add_dry_run_option(parser)
    add_column_option(parser, ("category", "parent", "definition", "kind", "restricted", "keywords"))


def run(options: argparse.Namespace) -> None:
    from triage.setup.workbench.schemes import import_scheme_file

    show(import_scheme_file(None, options.file, dict(options.column), dry_run=options.dry_run).preview)
