"""Import reply templates. Rows with one name are one template, in several languages."""

import argparse

from triage.commands._previews import add_dry_run_option, show

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a table with a text column, and optionally name, category and language")
    add_dry_run_option(parser)


def run(options: argparse.Namespace) -> None:
    from triage.desk.replies.templating import import_templates

    show(import_templates(None, options.file, dry_run=options.dry_run)["preview"])
