"""How well a poll counts: python -m benchmarks.polls [--errors]

Each reply goes through intake, triage and the poll's own jobs, on a line that has all the file's languages.
"""

import argparse
import csv
import os
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

REPLIES = Path(__file__).parent / "data" / "poll_replies_model_written.csv"


def work():
    from triage.core.jobs import all_jobs

    steps = [job.step for name, job in all_jobs().items() if name.startswith(("categories.", "polls."))]
    while sum(step() or 0 for step in steps):
        pass


def run_poll(user, rows):
    """Each row with its reply's standing."""
    from ingest.intake import Incoming, store
    from triage.outreach.polls import asking
    from triage.outreach.polls.standing import standings

    draft = asking.draft_poll(rows[0]["question"], rows[0]["choices"].split("|"), None, send=False, hours=1)
    poll = asking.start_poll(user, draft)
    texts = [Incoming(text=row["reply"], sender=f"+256772{poll.pk:03}{at:03}") for at, row in enumerate(rows)]
    ids = [stored.id for stored in store(None, texts)]
    work()
    found = standings().in_bulk(ids)
    return [(row, found.get(pk)) for row, pk in zip(rows, ids, strict=True)]


def report(results, with_errors):
    totals = Counter()
    for row, reply in results:
        counted = "" if reply is None or reply.vote is None else str(reply.vote + 1)
        is_unsettled, is_urgent = bool(reply and reply.is_unsettled), bool(reply and reply.is_grave)
        is_missed = bool(row["vote"]) and not counted
        totals.update(
            real=int(bool(row["vote"])),
            counted=int(bool(counted)),
            right=int(bool(counted) and counted == row["vote"]),
            unsettled=int(is_unsettled),
            missed_unsettled=int(is_missed and is_unsettled),
            missed_urgent=int(is_missed and is_urgent),
        )
        if with_errors and counted != row["vote"]:
            print(
                row["poll"],
                repr(row["reply"]),
                f"is {row['vote'] or '-'}, counted {counted or '-'}",
                "urgent" * is_urgent,
            )
    right, counted, real = totals["right"], totals["counted"], totals["real"]
    print(f"{len(results)} replies, of which {totals['unsettled']} are left for staff to settle")
    print(f"Counted votes that are right: {right} of {counted}, {right / counted:.1%}")
    print(f"Real votes that are counted: {right} of {real}, {right / real:.1%}")
    print(f"Votes missed: {totals['missed_unsettled']} left to settle, {totals['missed_urgent']} urgent")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replies", nargs="?", type=Path, default=REPLIES)
    parser.add_argument("--errors", action="store_true", help="list the replies that were counted wrongly")
    options = parser.parse_args()
    polls = defaultdict(list)
    with options.replies.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            polls[row["poll"]].append(row)
    languages = ",".join(dict.fromkeys(row["language"] for rows in polls.values() for row in rows))
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(
            DJANGO_SETTINGS_MODULE="triage.settings", TRIAGE_DATA_DIR=folder, TRIAGE_LANGUAGES=languages
        )
        from triage.core.startup import open_database

        open_database()
        from triage.accounts.models import User

        user = User.objects.create(username="admin", role="admin")
        report([each for rows in polls.values() for each in run_poll(user, rows)], options.errors)


if __name__ == "__main__":
    main()
