"""How long the weekly report and the tidy tables take: python -m benchmarks.reports DATA [--messages N]

The installation is that of `benchmarks.insights`, with four weeks of messages. Each accepted message also
has a case and a reply, one in five of them a referral, and one message in three gives a sex and an age.
"""

import argparse
import importlib
import random
import statistics
import time
from datetime import timedelta
from pathlib import Path

from benchmarks.insights import filled_database, in_new_process, start_worker

DAYS = 28


def add_work(user):
    from django.db.models import F
    from django.utils import timezone

    from ingest.bulk import insert_rows
    from ingest.gateways import add_gateway
    from ingest.models import Message, Outgoing
    from triage.accounts.models import Team
    from triage.categories.matrix.ledger import changing, touch
    from triage.categories.models import Verdict
    from triage.desk.inbox.models import Case, Need
    from triage.desk.referrals.models import Referral
    from triage.fields.models import Field, Value

    chance, now = random.Random(0), timezone.now()
    gateway, partner = add_gateway("line"), Team.objects.create(name="Aid", is_partner=True)
    accepted = Verdict.objects.filter(answer="yes", category__restricted=False)
    work = list(accepted.values_list("message", "category", "message__sender", "message__received_at"))
    sex, age = (Field.objects.get(slug=slug).pk for slug in ("sex", "age"))
    with changing():
        insert_rows(Case, ["id", "resolved_at"], [(pk, at if pk % 3 else None) for pk, _, _, at in work])
        needs = [(pk, category, "resolved" if pk % 3 else "open") for pk, category, *_ in work]
        insert_rows(Need, ["message_id", "category_id", "outcome"], needs)
        touch([pk for pk, *_ in work], case=F("pk"))
        sent = {"gateway": gateway, "text": "We are coming", "state": "sent", "expires_at": now}
        Outgoing.objects.bulk_create(
            Outgoing(sender_id=sender, in_reply_to_id=pk, created_at=at, **sent) for pk, _, sender, at in work
        )
        Referral.objects.bulk_create(
            Referral(message_id=pk, category_id=category, at=at, partner=partner, referred_by=user, shared=[])
            for pk, category, _, at in work[::5]
        )
        ids = list(Message.objects.values_list("pk", flat=True))[::3]
        values = [(pk, sex, chance.choice("FM"), now) for pk in ids]
        values += [(pk, age, str(chance.randint(12, 70)), now) for pk in ids]
        insert_rows(Value, ["message_id", "field_id", "value", "at"], values)


def time_requests():
    importlib.import_module("triage.wsgi")  # As the server starts.
    from django.test import Client
    from django.utils import timezone

    from triage.accounts.models import User
    from triage.analysis.reports.tidy.downloads import TABLES
    from triage.categories.matrix.cache import current_matrix

    client, week = Client(headers={"host": "127.0.0.1"}), f"until={timezone.localdate() - timedelta(1)}"
    client.force_login(User.objects.get())
    current_matrix()
    print("| Request | CPU time, first, s | Median of 3 more | Size, kB |\n|---|---|---|---|")
    for path in [
        f"/weekly-report/?{week}",
        f"/api/v1/weekly-report/word/?{week}",
        *(f"/api/v1/tidy-tables/{name}/" for name in TABLES),
        "/api/v1/tidy-tables/messages/?texts=true&fields=sex,age",
    ]:
        seconds = []
        for _ in range(4):
            started = time.process_time()
            answer = client.get(path)
            size = sum(map(len, answer))
            seconds.append(time.process_time() - started)
            assert answer.status_code == 200
        print(
            f"| {path} | {seconds[0]:.2f} | {statistics.median(seconds[1:]):.2f} | {size // 1000:,} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--messages", type=int, default=20_000)
    options = parser.parse_args()
    with filled_database(options.data, options.messages, DAYS) as user:
        from triage.categories.matrix.cache import current_matrix

        add_work(user)
        current_matrix()  # Its files last for as long as some process has them open.
        in_new_process(start_worker)
        in_new_process(time_requests)


if __name__ == "__main__":
    main()
