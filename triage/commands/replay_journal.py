"""Apply the journal's erasures, opt-outs and redactions again, after restoring with your own tools."""

import argparse

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(options: argparse.Namespace) -> None:
    from triage.governance.protection.replaying import replay_journal

    print(f"The journal has been applied. Erasures carried out: {replay_journal()}.")
