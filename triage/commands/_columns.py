"""The option with which a user names a column that the reader cannot guess."""

import argparse
from collections.abc import Sequence


def add_column_option(
    parser: argparse.ArgumentParser, names: Sequence[str], flag: str = "--column", *, or_field: bool = False
) -> None:
    """`dict(options.column)` is then the reader's `chosen`."""
    listed = ", ".join(names) + (", or a field's name" if or_field else "")

    def column(value: str) -> tuple[str, str]:
        name, equals, heading = value.partition("=")
        if not equals or not (name in names or or_field):
            raise argparse.ArgumentTypeError(f"write NAME=HEADING, where NAME is one of {listed}")
        return name, heading.strip()

    parser.add_argument(
        flag,
        type=column,
        action="append",
        default=[],
        metavar="NAME=HEADING",
        help=f"say which heading holds a column ({listed}); with no heading, leave the column out",
    )
