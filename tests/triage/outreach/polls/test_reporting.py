import csv
import io
import itertools

import docx
import pytest

from ingest.senders import sender_for
from triage.analysis.reports.models import Edition
from triage.categories.access.restrictions import restrict
from triage.categories.matrix.ledger import touch
from triage.categories.models import Cause
from triage.outreach.announcements.models import Group


@pytest.fixture
def poll(ready_made, start, receive, api, supervisor, work):
    """In Kotido, 12 of 16 women answer. In Moroto, all 12 men do, and only two of them say no."""
    group, numbers = Group.objects.create(name="All"), (f"+2567720010{at:02}" for at in itertools.count())
    plan = [("Kotido", "F", ["yes"] * 7 + ["no"] * 5 + ["yes and no"] + [""] * 3)]
    plan += [("Moroto", "M", ["1"] * 10 + ["2"] * 2)]
    replies = {}
    for name, sex, texts in plan:
        place = api(supervisor).post("/api/v1/places/", {"name": name}).json()["id"]
        for text, number in zip(texts, numbers, strict=False):
            group.members.add(sender_for(number))
            touch(receive("hello", sender=number, fields={"sex": sex}), place_id=place)
            replies[number] = text
    address = start(group=group.pk)
    for number, text in replies.items():
        if text:
            receive(text, sender=number)
    work("polls")
    return address


def table(client, name, **query):
    content = b"".join(client.get(f"/api/v1/tidy-tables/{name}/", query).streaming_content)
    return [list(row.values()) for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))]


def test_the_page_the_report_and_the_tables_agree_and_hide_small_counts(poll, api, pages, supervisor, read):
    client, results = api(supervisor), read(f"{poll}results/")
    assert (results["people"], results["asked"], results["response_rate"]) == (24, 28, 0.8571)
    assert [(each["name"], each["choices"], each["response_rate"]) for each in results["places"]] == [
        ("Kotido", [7, 5], 0.75),
        ("Moroto", [10, 2], 1),
    ]
    assert results["response_rates"] == {"sex": [0.75, 1]}
    assert "75%" in pages(supervisor).get(poll.removeprefix("/api/v1")).text

    edition = client.post("/api/v1/editions/", {}).json()["id"]
    assert client.post("/api/v1/editions/", {}).json()["id"] == edition
    (figures,) = client.get(f"/api/v1/editions/{edition}/").json()["figures"]["polls"]
    assert [choice["people"] for choice in figures["choices"]] == [17, 7]
    assert (figures["response_rate"], figures["unsettled"]) == (0.8571, 1)
    assert [(each["groups"], each["people"], each["rows"]) for each in figures["breakdowns"]] == [
        (groups, [12, 12], [[None, None], [None, None]]) for groups in (["Kotido", "Moroto"], ["F", "M"])
    ]
    word = docx.Document(
        io.BytesIO(b"".join(client.get(f"/api/v1/editions/{edition}/word/").streaming_content))
    )
    assert any("Response rate: 86% of 28" in each.text for each in word.paragraphs)

    assert [row[4:] for row in table(client, "polls")] == [["28", "24", "0.8571", "1"]]
    rows = [row[1:] for row in table(client, "poll-results", fields="sex")]
    assert rows[:3] == [
        ["all", "", "Yes", "17", "24", "0.8571"],
        ["all", "", "No", "7", "24", "0.8571"],
        ["district", "Kotido", "Yes", "", "12", "0.75"],
    ]
    assert rows[-1] == ["field_sex", "M", "No", "", "12", "1.0"]
    kotido = results["places"][0]["id"]
    assert [row[4:] for row in table(client, "polls", place=kotido)] == [["16", "12", "0.75", "1"]]
    assert table(client, "polls", until="2020-01-01") == []

    # An edition from before reports had polls still opens.
    saved = Edition.objects.get()
    del saved.figures["polls"]
    saved.save()
    assert client.get(f"/api/v1/editions/{edition}/").json()["figures"]["polls"] == []
    assert pages(supervisor).get(f"/editions/{edition}/").status_code == 200


def test_a_report_has_no_held_vote_and_no_choices_of_a_few_people(
    start, receive, work, api, make_category, make_user
):
    abuse = make_category("Abuse", "raped", restricted=True)
    client = api(make_user("admin", [abuse], is_limited=False))
    start()
    held, *_ = receive(*["yes"] * 5)
    work("polls")
    restrict(abuse, [held], Cause.PERSON)
    client.put(f"/api/v1/messages/{held}/poll-ruling/", {"off_topic": False})
    (figures,) = client.get("/api/v1/weekly-report/").json()["figures"]["polls"]
    assert (figures["people"], [choice["people"] for choice in figures["choices"]]) == (4, [None, None])
    assert [row[4] for row in table(client, "poll-results")] == ["", ""]
    assert [row[4] for row in table(client, "poll-results", restricted=True)] == ["5", "0"]
