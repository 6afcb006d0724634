"""The work that a team has already done in the demo: cases, referrals and a report. All is model-written."""

from collections.abc import Mapping
from datetime import timedelta

from django.utils import timezone

from ingest.intake import Incoming, store
from ingest.models import Message
from triage.accounts.models import Team, User
from triage.analysis.reports import commentary, editions, quotes
from triage.analysis.reports.figures import Basis, latest_week
from triage.analysis.reports.models import Section
from triage.analysis.reports.periods import Period
from triage.categories.models import Category
from triage.desk.inbox.cases.needs import set_outcome
from triage.desk.inbox.cases.owners import assign
from triage.desk.inbox.coding import code
from triage.desk.inbox.conflicts import Terms
from triage.desk.inbox.models import Event, Outcome
from triage.desk.inbox.timeline import record
from triage.desk.referrals.models import Shared
from triage.desk.referrals.referring import refer
from triage.pipeline.batches import triage_batch

PARTNER = "Partner agency"
QUOTES = 2
REPORT = {
    Section.SAID: "Water and health were the commonest subjects. Many wrote about broken pumps and taps.",
    Section.DID: "We had small faults mended, and referred the larger needs to our partner.",
    Section.RECOMMEND: "Keep spare parts for pumps in each district, since repairs wait for them.",
}


def work_cases(user: User, cases: Mapping[int, Mapping[str, str]]) -> None:
    """`cases` has a row of `cases.csv` for each message's id."""
    _triage_all()
    partner = Team.objects.create(name=PARTNER, is_partner=True)
    for pk, row in cases.items():
        message, category = Message.objects.get(pk=pk), Category.objects.get(name=row["category"])
        code(user, Terms(), [pk], [category])
        if row["outcome"] == Outcome.REFERRED:
            refer(user, message, category, partner, [Shared.TEXT, Shared.PLACE], note="")
        elif row["outcome"] == Outcome.RESOLVED:
            set_outcome(user, category, [pk], Outcome.RESOLVED, row["note"])
        elif row["outcome"] != Outcome.OPEN:
            assign(user, [pk], f"user-{user.pk}")
            set_outcome(user, category, [pk], row["outcome"])
            if row["note"]:
                record(user, [pk], Event.Kind.NOTE, text=row["note"])
        if row["follow_up"] and message.sender:
            store(None, [Incoming(text=row["follow_up"], sender=message.sender.number)])
    _triage_all()


def write_report(user: User, message_ids: list[int]) -> None:
    """The draft is of this calendar week, which may have just begun, so the edition is of seven days."""
    for message in Message.objects.filter(pk__in=message_ids[:QUOTES]):
        quotes.star(user, message.pk)
        quotes.clear(user, message.pk, message.text)
    today = timezone.localdate()
    seven_days = Period(today - timedelta(days=6), today)
    for period in {latest_week(user), seven_days}:
        for section, text in REPORT.items():
            commentary.write(user, period, section, text, None)
    editions.save_edition(user, seven_days, Basis.CONFIRMED)


def _triage_all() -> None:
    while triage_batch():
        pass
