"""Import keywords, and create the categories that the file names. No keyword is removed."""

import argparse

from triage.commands._columns import add_column_option
from triage.commands._previews import add_dry_run_option, show

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="CSV, TSV, XLSX, ODS or JSON Lines, with category and keyword columns")
    add_dry_run_option(parser)
    add_column_option(parser, ("category", "keyword", "language", "strength"))


def run(options: argparse.Namespace) -> None:
    from ingest.tables.kinds import read_keyword_file
    from triage.setup.workbench.keyword_files import import_keywords

    file = read_keyword_file(options.file, dict(options.column))
    show(import_keywords(None, file, dry_run=options.dry_run).preview)
