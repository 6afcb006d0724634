"""Import keywords, and create the categories that the file names. No keyword is removed."""

import argparse

from triage.commands._columns import add_column_option
from triage.commands._progress import track

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="CSV, TSV, XLSX, ODS or JSON Lines, with category and keyword columns")
    add_column_option(parser, ("category", "keyword", "language", "strength"))


def run(options: argparse.Namespace) -> None:
    from ingest.tables.kinds import read_keywords
    from triage.categories.keywords import edit_keywords
    from triage.setup.files.importing import ensure_categories

    keywords = read_keywords(options.file, dict(options.column))
    categories = ensure_categories(None, keywords)
    changed = 0
    for name in track(keywords, "Importing"):
        if edit := edit_keywords(None, categories[name], keywords[name]):
            changed += len(edit.steps)
    print(f"Keywords added or changed: {changed}. Categories: {len(set(categories.values()))}.")
