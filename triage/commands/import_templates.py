"""Import reply templates. Rows with one name are one template, in several languages."""

import argparse
import sys

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a table with a text column, and optionally name, category and language")


def run(options: argparse.Namespace) -> None:
    from triage.desk.replies.templating import import_templates

    result = import_templates(None, options.file)
    print("Templates added: {added}. Changed: {changed}.".format(**result))
    if result["left_out"]:
        print(f"Columns left out: {', '.join(result['left_out'])}", file=sys.stderr)
