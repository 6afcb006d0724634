"""Correct the spelling of each line of standard input."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from io import BufferedReader
from itertools import chain
from typing import cast

from lexicons.errors import InputError
from lexicons.languages import language_codes

BATCH_BYTES = 256 * 1024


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
    batches: Iterable[list[str]] = _waiting_lines()
    usage = count_usage(chain.from_iterable(batches := list(batches))) if options.learn else {}
    normaliser = Normaliser(languages, domain_words=domain_words, usage=usage)
    for lines in batches:
        changes = (reading.changes for reading in normaliser.read(lines))
        ending = "" if lines[-1].endswith(("\n", "\r")) else "\n"
        corrected = "".join(map(corrected_text, lines, changes)) + ending
        sys.stdout.buffer.write(corrected.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()


def _waiting_lines() -> Iterator[list[str]]:
    """The lines that have come so far. A file is read in batches, and a typed line is answered at once."""
    given = cast(BufferedReader, sys.stdin.buffer)
    while data := given.read1(BATCH_BYTES):
        if not data.endswith((b"\n", b"\r")):
            data += given.readline()
        # Bytes that are not UTF-8, and line endings of any kind, pass through as they came.
        yield [_checked(line.decode(errors="surrogateescape")) for line in data.splitlines(keepends=True)]


def _checked(line: str) -> str:
    if line.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise InputError("The input is UTF-16. Save it as UTF-8.")
    return line
