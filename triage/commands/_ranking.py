"""The options and files that `rank` and `evaluate` share."""

import argparse
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

    from lexicons.keywords import Keyword


def add_ranking_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keywords", metavar="FILE", help="a table with `category` and `keyword` columns")
    parser.add_argument(
        "--train", metavar="LABELLED", help="a table with `text` and `categories` to learn from"
    )
    parser.add_argument("--language", default="en", help="ISO 639 codes for spelling and stems, as in en,ht")


def positive_number(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def keywords_of(options: argparse.Namespace) -> dict[str, list["Keyword"]]:
    from ingest.tables.kinds import read_keywords
    from lexicons.errors import InputError

    if not options.keywords and not options.train:
        raise InputError("There is nothing to rank by. Give --keywords, --train, or both.")
    return read_keywords(options.keywords, allow_empty=bool(options.train)) if options.keywords else {}


def truth_of(categories: Sequence[Sequence[str]], names: Sequence[str]) -> dict[str, "np.ndarray"]:
    """A yes or no for each message, in the named categories and then in any others that the labels use."""
    import numpy as np

    from lexicons.errors import InputError
    from ranking.model import MOST_CATEGORIES

    spellings = {name.casefold(): name for name in names}
    truth = {name: np.zeros(len(categories), dtype=bool) for name in names}
    for row, listed in enumerate(categories):
        for written in listed:
            name = unicodedata.normalize("NFC", written)
            name = spellings.setdefault(name.casefold(), name)
            if name not in truth and len(truth) <= MOST_CATEGORIES:
                truth[name] = np.zeros(len(categories), dtype=bool)
            if name in truth:
                truth[name][row] = True
    if len(truth) > MOST_CATEGORIES:
        raise InputError(f"The files name more than {MOST_CATEGORIES} categories. Is the right column used?")
    return truth
