"""Erase one person from everything, for good. Their STOP still holds."""

import argparse

from lexicons.errors import InputError

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", help="their phone number, best with its country code")


def run(options: argparse.Namespace) -> None:
    from triage.governance.protection.erasure import erase_number

    result = erase_number(None, options.number)
    if not result.matched:
        raise InputError(
            f"Read as {result.read_as}. Nobody here matched. Check the number and its country code."
        )
    state = "Erased" if result.done else "An import held this person, so `serve` finishes the erasure"
    print(f"Read as {result.read_as}. {state}. Messages: {result.messages}.")
    print("The models forget them at their next refit, which `serve` runs.")
