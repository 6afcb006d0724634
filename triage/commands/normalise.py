"""Correct the spelling of each line of standard input."""

import argparse
import io
import sys
from collections.abc import Iterable

from lexicons.errors import InputError
from lexicons.languages import language_codes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", default="en", help="ISO 639 codes, with commas between (default: en)")
    parser.add_argument(
        "--keywords", metavar="FILE", help="keywords to prefer as corrections and never change"
    )
    parser.add_argument(
        "--learn", action="store_true", help="read all the input first, and learn its own words and spellings"
    )


def run(options: argparse.Namespace) -> None:
    from lexicons.normaliser import Normaliser, count_usage
    from lexicons.readings import corrected_text

    languages = language_codes(options.language)
    domain_words = []
    if options.keywords:
        from ingest.tables.kinds import read_keywords

        domain_words = [keyword.text for each in read_keywords(options.keywords).values() for keyword in each]
    # Bytes that are not UTF-8, and line endings of any kind, pass through as they came.
    lines: Iterable[str] = map(_checked, io.TextIOWrapper(sys.stdin.buffer, "utf-8", "surrogateescape", ""))
    usage = count_usage(lines := list(lines)) if options.learn else {}
    normaliser = Normaliser(languages, domain_words=domain_words, usage=usage)
    for line in lines:
        corrected = corrected_text(line, normaliser.read([line])[0].changes)
        ending = "" if line.endswith(("\n", "\r")) else "\n"
        sys.stdout.buffer.write((corrected + ending).encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()


def _checked(line: str) -> str:
    if line.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise InputError("The input is UTF-16. Save it as UTF-8.")
    return line
