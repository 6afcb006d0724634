"""Take back an import of messages, with its verdicts and its new categories.

What staff have worked on since stays, and so does every STOP. If it is cut short, a worker goes on with it.
"""

import argparse

from lexicons.errors import InputError
from triage.commands._progress import progress_bar

USES_DATABASE = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", type=int, help="as import_messages printed it, or as its page's address ends")


def run(options: argparse.Namespace) -> None:
    from triage.setup.files import undoing, uploads
    from triage.setup.files.models import Import

    upload = Import.objects.filter(pk=options.id).first()
    if upload is None:
        raise InputError(
            f"There is no import {options.id}. An import can be undone for 30 days, "
            "unless an older version made it."
        )
    if upload.state == Import.State.UNDONE:
        print("This import was undone before, and nothing has changed.")
        return
    undoing.begin(None, upload)
    with progress_bar("Undoing", upload.messages.count()) as advance:
        for done in undoing.steps():
            advance(done)
    uploads.drop_contents(upload)
    upload.refresh_from_db()
    outcome = undoing.outcome(None, upload)
    print("Messages removed: {removed}. Spared, since staff have worked on them: {spared}.".format(**outcome))
    if removed := len(upload.new_categories) - len(outcome["categories"]):
        print(f"Categories removed: {removed}.")
    if outcome["categories"]:
        print(f"Categories that stay, since they are in use: {', '.join(outcome['categories'])}.")
