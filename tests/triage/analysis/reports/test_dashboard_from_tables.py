"""Works out every figure of Insights again from the downloaded files alone, as an analyst would."""

import csv
import io
import random
from collections import Counter
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from django.test import Client

from ingest.intake import Incoming, store
from ingest.models import Message
from ranking.spikes import HISTORY_DAYS, find_spikes
from triage.accounts.tokens import issue_token
from triage.analysis.insights.api import InsightsSerializer
from triage.analysis.insights.downloads import CHARTS, COUNTS
from triage.analysis.reports.tidy.downloads import TABLES
from triage.categories.models import Category

NOW = datetime(2026, 3, 29, 20, tzinfo=UTC)
SINCE, UNTIL = "2026-03-16", "2026-03-29"
TEXTS = {
    "no water": "water",
    "a dry well": "wells",
    "the pump broke": "water",
    "we need food": "food",
    "hello": "",
}
TOWNS = ["Jacmel", "Delmas", "Carrefour", ""]


@pytest.fixture
def site_with_history(
    settings,
    time_machine,
    ready_made,
    districts,
    line,
    water,
    abuse,
    make_category,
    supervisor,
    work,
    decide,
    call,
    read_sample,
):
    """Four weeks of messages that end in a spike, with every kind of decision, replies and a sample."""
    settings.TIME_ZONE, chance = "Africa/Kampala", random.Random(0)
    time_machine.move_to(NOW, tick=False)
    make_category("food", "food")
    Category.objects.filter(pk=make_category("wells", "well").pk).update(parent=water)
    rows = [(chance.choice([*TEXTS, "raped for water"]), chance.choice(TOWNS), at * 2) for at in range(336)]
    rows += [("flood took our food", "Jacmel", 1)] * 20
    incoming = [
        Incoming(text, f"+2567721{at:05}", place=town, fields={"sex": chance.choice("FM")})
        for at, (text, town, _hours) in enumerate(rows)
    ]
    ids = [stored.id for stored in store(line, incoming)]
    times = [
        Message(pk=pk, received_at=NOW - timedelta(hours=row[2])) for pk, row in zip(ids, rows, strict=True)
    ]
    Message.objects.bulk_update(times, ["received_at"])
    work()
    free = [pk for pk, row in zip(ids, rows, strict=True) if "raped" not in row[0]][:60]
    for action, category in (
        ("yes", "wells"),
        ("yes", "food"),
        ("no", "water"),
        ("unsure", "food"),
        ("urgent", ""),
    ):
        chosen = chance.sample(free, 8)
        decide(supervisor, action, *chosen, **{"category": category} if category else {})
    decide(supervisor, "spam", *chance.sample(free, 4), overwrite=True)
    for pk in chance.sample(free, 3):
        call(supervisor, "post", f"messages/{pk}/replies", text="We are coming", overwrite=True)
    read_sample(supervisor, 190, TEXTS | {"flood took our food": "food"})


def read_csv(client, path, **query):
    return list(
        csv.DictReader(io.StringIO(client.get(f"/api/v1/{path}/", query).getvalue().decode("utf-8-sig")))
    )


class Workbook:
    def __init__(self, client):
        self.tables = {
            name: read_csv(client, f"tidy-tables/{name}", texts=True, fields="sex") for name in TABLES
        }
        self.by_id = {row["message_id"]: row for row in self.tables["messages"]}
        self.estimates = {
            (row["category"], row["by"], row["group"]): [row[name] for name in COUNTS]
            for row in read_csv(client, "tidy-tables/estimates", since=SINCE, until=UNTIL, fields="sex")
        }

    def messages(self, category, basis, since=SINCE, until=UNTIL, **equal):
        found = self.tables["messages"]
        if category:
            pairs = [row for row in self.tables["message-categories"] if row["category"] == category]
            found = [
                self.by_id[row["message_id"]]
                for row in pairs
                if basis == "likely" or row["status"] == "confirmed"
            ]
            found = [row for row in found if basis == "accepted" or row["state"] != "spam"]
        return [row for row in found if since <= row["day"] <= until and equal.items() <= row.items()]

    def counts(self, category, by="all", group="", **where):
        """The two exact counts are counted again. The interval is read from its table."""
        exact = [str(len(self.messages(category, basis, **where))) for basis in ("accepted", "likely")]
        return [*exact, *self.estimates.get((category, by, group), [""] * 5)[2:]]


def cells(counts):
    return ["" if counts[name] is None else str(counts[name]) for name in COUNTS]


def check_volumes(book, page, category, basis):
    def count(slug=category, **where):
        return len(book.messages(slug, basis, **where))

    before = {"since": "2026-03-02", "until": "2026-03-15"}
    days = [{name: period[name] for name in ("since", "until")} for period in page["periods"]]
    assert (page["total"]["count"], page["total"]["before"]) == (count(), count(**before))
    assert (page["urgent"], page["placed"]) == (count(waits_as_urgent="1"), count() - count(place=""))
    assert [period["count"] for period in page["periods"]] == [count(**each) for each in days]
    for line in page["categories"]:
        slug = line["category"]
        assert (line["count"], line["before"]) == (count(slug), count(slug, **before))
        assert line["series"] == [count(slug, **each) for each in days]
        assert cells(line["counts"]) == book.counts(slug)
    for line in page["places"]:
        pcode = line["place"]["pcode"]
        assert line["count"] == count(district_pcode=pcode)
        if category:
            assert cells(line["counts"]) == book.counts(category, "district", pcode, district_pcode=pcode)


def check_workload(book, page, category, basis):
    waiting = {}
    for row in book.tables["message-categories"]:
        if row["to_read"] == "1" and category in ("", row["category"]):
            waiting.setdefault(row["category"], []).append(book.by_id[row["message_id"]]["received_at"])
    assert {
        line["category"]: (line["count"], datetime.fromisoformat(line["oldest"])) for line in page["backlog"]
    } == {slug: (len(times), datetime.fromisoformat(min(times))) for slug, times in waiting.items()}
    shown = {
        line["kind"]: [line["count"], line["median_seconds"], line["nine_in_ten_seconds"]]
        for line in page["response_times"]
    }
    for kind in "decision", "reply":
        waits = [
            (
                datetime.fromisoformat(row[f"first_{kind}_at"]) - datetime.fromisoformat(row["received_at"])
            ).total_seconds()
            for row in book.messages(category, basis)
            if row[f"first_{kind}_at"] and row["source"] != "import"
        ]
        assert shown.get(kind) == (
            [len(waits), *map(round, np.percentile(waits, [50, 90]))] if waits else None
        )


def check_trends(book, page, basis):
    recent, earlier = (
        [set(row["text"].split()) for row in book.messages("", basis, *days)]
        for days in [("2026-03-23", UNTIL), ("2026-02-23", "2026-03-22")]
    )
    for line in page["rising_words"]:
        now, then = (sum(line["word"] in words for words in texts) for texts in (recent, earlier))
        rise = pytest.approx(now / len(recent) / ((then + 0.5) / len(earlier)), 1e-4) if then else None
        assert (line["count"], line["rise"]) == (now, rise)

    # A spike's usual level comes from a model, which is given people by district, category and day.
    pcodes = [*(line["place"]["pcode"] for line in page["places"]), ""]
    slugs = [row["category"] for row in book.tables["categories"]]
    for line in page["spikes"]:
        pcode, last = line["place"] and line["place"]["pcode"], date.fromisoformat(line["until"])
        where = {"district_pcode": pcode} if pcode else {}
        assert line["count"] == len(
            book.messages(line["category"], basis, line["since"], line["until"], **where)
        )
        days = [str(last - timedelta(back)) for back in reversed(range(HISTORY_DAYS))]
        people = Counter(
            (place, slug, day)
            for slug in slugs
            for place, day, _sender in {
                (row["district_pcode"], row["day"], row["sender_code"])
                for row in book.messages(slug, basis, "")
            }
        )
        cube = np.array([[[people[place, slug, day] for day in days] for slug in slugs] for place in pcodes])
        index = slugs.index(line["category"])
        cube, cell = (
            (cube, (pcodes.index(pcode), index)) if pcode else (cube.sum(axis=0)[:, None], (index, 0))
        )
        (spike,) = [each for each in find_spikes(cube) if (each.place, each.category) == cell]
        assert round(spike.expected, 1) == line["expected"]


def test_the_tables_reproduce_every_figure_of_the_dashboard(site_with_history, supervisor, api, call):
    token = Client(
        headers={"Authorization": f"Bearer {issue_token(supervisor, 'Excel', 'tables_with_texts')}"}
    )
    book, days = Workbook(token), {"since": SINCE, "until": UNTIL}
    for category, basis in ("", "likely"), ("", "accepted"), ("water", "likely"), ("food", "accepted"):
        page = call(
            supervisor, "get", "insights", basis=basis, **days, **{"category": category} if category else {}
        )
        check_volumes(book, page, category, basis)
        check_workload(book, page, category, basis)
        if not category:
            check_trends(book, page, basis)
        if (category, basis) == ("", "likely"):
            assert [name for name in page if not page[name]] == []
            assert all(line["counts"]["estimate"] for line in page["categories"])

    def chart(name):
        return read_csv(api(supervisor), "insights/download", chart=name, category="food", **days)

    for row in (weeks := chart("weeks")):
        assert cells(row) == book.counts("food", "week", row["since"], since=row["since"], until=row["until"])
    for row in (groups := chart("fields")):
        counted = book.counts("food", "field_sex", row["value"], field_sex=row["value"])
        assert all(shown in ("", own) for shown, own in zip(cells(row), counted, strict=True))
    assert len(weeks) == 2 and any(row["estimate"] for row in groups)

    # A new figure needs a check above.
    assert set(CHARTS) == {
        "categories",
        "periods",
        "weeks",
        "places",
        "fields",
        "spikes",
        "words",
        "backlog",
        "responses",
    }
    assert set(InsightsSerializer().fields) == {
        *("since", "until", "basis", "total", "urgent", "placed", "periods", "categories", "places"),
        *("spikes", "rising_words", "backlog", "response_times"),
    }
