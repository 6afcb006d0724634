"""Rewrite the SQLite file, so that no scrap of an erased text is left. Intake waits meanwhile."""

import argparse

from lexicons.errors import InputError

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(options: argparse.Namespace) -> None:
    from django.db import connection

    from triage.protection.scrubbing import scrub

    if connection.vendor != "sqlite":
        raise InputError("This is for SQLite. On PostgreSQL, run VACUUM FULL.")
    if not scrub(at_any_size=True):
        raise InputError("Something is reading the database, such as an export or a backup. Try again.")
    print("Compacted.")
