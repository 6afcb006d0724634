"""Erase one person from everything, for good. Their STOP still holds."""

import argparse
import math

from lexicons.errors import InputError

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", help="their phone number, best with its country code")


def run(options: argparse.Namespace) -> None:
    from triage.governance.protection.erasure import erase_number
    from triage.governance.protection.vacuuming import missing_bytes

    result = erase_number(None, options.number)
    if not result.matched:
        raise InputError(
            f"Read as {result.read_as}. Nobody here matched. Check the number and its country code."
        )
    state = "Erased" if result.done else "An import held this person, so `serve` finishes the erasure"
    print(f"Read as {result.read_as}. {state}. Messages: {result.messages}.")
    print("The models forget them at their next refit, which `serve` runs.")
    if not result.files_clean:
        missing = math.ceil(missing_bytes() / 2**20)
        cause = (
            f"the disk needs {missing} MB more free space" if missing else "a long read or write is running"
        )
        raise InputError(
            f"Stray copies may still be in the database's files, because {cause}. "
            "`serve` removes them once that has changed."
        )
