"""Erase one person from everything, for good. Their STOP still holds."""

import argparse

from lexicons.errors import InputError

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", help="their phone number, best with its country code")


def run(options: argparse.Namespace) -> None:
    from ingest.senders import find_sender
    from triage.protection.erasure import erase_number

    is_known = find_sender(options.number) is not None
    count = erase_number(None, options.number)
    if not is_known:
        raise InputError(
            "Nobody here texted from this number, so only uploads were searched. Try its country code."
        )
    print(f"Erased. Messages: {count}. The models forget them at their next refit, which `serve` runs.")
