"""The option with which a user names a column that the reader cannot guess."""

import argparse
from collections.abc import Sequence


def add_column_option(parser: argparse.ArgumentParser, names: Sequence[str], flag: str = "--column") -> None:
    """`dict(options.column)` is then the reader's `chosen`."""

    def column(value: str) -> tuple[str, str]:
        name, equals, heading = value.partition("=")
        if not equals or name not in names:
            raise argparse.ArgumentTypeError(f"write NAME=HEADING, where NAME is one of {', '.join(names)}")
        return name, heading.strip()

    parser.add_argument(
        flag,
        type=column,
        action="append",
        default=[],
        metavar="NAME=HEADING",
        help="say which heading holds a column; with no heading, leave the column out",
    )
