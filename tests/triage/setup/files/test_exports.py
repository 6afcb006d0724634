import gzip
import html
import re
from urllib.parse import urlencode

import pytest

from ingest.attachments import Attached, position_at
from ingest.intake import Incoming, store
from ingest.models import Message
from ingest.tables.reader import Upload, read_table
from lexicons.keywords import Keyword
from triage.accounts.models import AuditEvent
from triage.categories.access.restrictions import restrict
from triage.categories.catalogue import ensure_category
from triage.categories.keywords import edit_keywords
from triage.categories.matrix.ledger import touch
from triage.categories.models import Cause
from triage.desk.inbox.filters import Lane
from triage.setup.files import exports, sheets
from triage.setup.files.importing import ImportOptions, MessageFile

HISTORY = """sender,date,text
+256772123451,2026-03-10T21:30Z,=1+1 water
+256772123452,2026-03-11T20:50Z,لا يوجد ماء\x07
+256772123453,2026-03-11T21:10Z,no water call 0772123456
+256772123454,2026-03-11T12:00Z,abuse at the water point
"""


@pytest.fixture(autouse=True)
def violence(db, work):
    edit_keywords(None, ensure_category(None, "water"), [Keyword("water")])
    category = ensure_category(None, "violence", restricted=True)
    edit_keywords(None, category, [Keyword("abuse")])
    list(MessageFile(Upload("history", HISTORY.encode()), ImportOptions()).store(None))
    work()
    return category


def download(client, query):
    return b"".join(client.get(f"/api/v1/export/?{query}").streaming_content)


def exported(client, query=""):
    return read_table(Upload("export", download(client, query)))


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_an_export_is_exactly_the_queue(api, make_user, file_format, monkeypatch):
    monkeypatch.setattr(sheets, "CHUNK_ROWS", 2)
    client = api(make_user("supervisor"))
    queue = client.get("/api/v1/categories/water/queue/").json()["results"]
    table = exported(client, f"category=water&format={file_format}&hxl=true")
    assert len(queue) == 3
    assert [(int(row["id"]), row["text"], row["keyword_match"] == "1") for row in table] == [
        (entry["id"], entry["text"], entry["keyword_match"]) for entry in queue
    ]


def test_days_are_those_of_the_deployment(api, make_user, settings):
    settings.TIME_ZONE = "Africa/Kampala"
    table = exported(api(make_user("supervisor")), "since=2026-03-11&until=2026-03-11&order=oldest")
    assert table.column("received_at") == ["2026-03-11 00:30:00+03:00", "2026-03-11 23:50:00+03:00"]


def test_restricted_messages_and_numbers_need_their_permissions(api, make_user, violence):
    ordinary = download(api(make_user("admin")), "").decode()
    assert "abuse" not in ordinary and "77212345" not in ordinary

    trusted = make_user("supervisor", [violence], is_limited=False, may_see_numbers=True)
    cleared = download(api(trusted), "").decode()
    assert "abuse" in cleared and "call 0772123456" in cleared
    assert "256772123451" not in cleared
    assert api(make_user("analyst")).get("/api/v1/export/").status_code == 403


def test_an_export_is_audited_without_what_was_searched_for(api, make_user):
    download(api(make_user("supervisor")), "q=call&category=water")
    assert AuditEvent.objects.get(action="exported").detail == "1 messages as csv; category=water, q"


def test_a_view_too_large_for_xlsx_is_offered_as_csv(api, pages, make_user, monkeypatch):
    monkeypatch.setattr(exports, "MAX_XLSX_ROWS", 2)
    user = make_user("supervisor")
    assert "Choose CSV" in api(user).get("/api/v1/export/?format=xlsx").json()["detail"]
    page = pages(user).get("/export/").content.decode()
    assert "This view holds 3 messages" in page and 'value="csv" checked' in page


def test_the_inbox_hands_its_filters_to_the_export(pages, make_user):
    client, query = pages(make_user("supervisor")), "category=water&amp;since=2026-03-11"
    assert f"/export/?{query}" in client.get("/inbox/?category=water&since=2026-03-11").content.decode()
    assert 'name="since" value="2026-03-11"' in client.get("/export/?since=2026-03-11").content.decode()


@pytest.mark.parametrize(
    "view",
    [
        *("category=water", "category=water&since=", "category=water&order=oldest", "category=water&q=point"),
        *("category=water&state=to_do", "category=violence", "category=water&lane=urgent", "q=water"),
        *(f"lane={lane}" for lane in Lane.values if lane != Lane.SCREEN),
    ],
)
def test_from_any_view_the_export_gives_what_its_heading_counts(
    view, pages, make_user, violence, receive, decide, api, wait
):
    user = make_user("supervisor", [violence], is_limited=False)
    mine, doubted, *_rest = ids = receive("water tank", "water?", "water point", "hello", "thanks", "a road")
    receive("and a second thing", sender="+256772100000")  # It joins the first message's case.
    decide(user, "yes", mine, category="water")
    decide(user, "unsure", doubted, category="water")
    decide(user, "urgent", *ids[2:4])
    api(user).post("/api/v1/assignments/", {"messages": [mine], "assignee": f"user-{user.pk}"})
    wait(days=3)

    client = pages(user)
    inbox = client.get(f"/inbox/?{view}").text
    heading = re.search(r'id="total">(\d+)(?: of \d+)? (\w+)', inbox)
    page = client.get(html.unescape(re.search(r'href="(/export/[^"]*)"', inbox)[1])).text
    sent = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.split("<main")[1])
    sent += re.findall(r'name="(likely)" value="(\w+)" checked', page)
    table = exported(client, urlencode(sent))
    assert re.search(rf"\b{len(table)} (likely )?message", page)
    if heading[2].startswith("case"):
        assert len(table) >= int(heading[1]) > 0 and f"({heading[1]} case" in page
    else:
        assert len(table) == int(heading[1]) > 0


def test_the_page_offers_what_the_heading_counts(api, pages, supervisor, receive):
    receive("thank you", "the road is shut")
    page = pages(supervisor).get("/export/?category=water").text
    assert "2 likely messages" in pages(supervisor).get("/inbox/?category=water&since=").text
    assert 'name="likely" value="true" checked> 2 likely messages' in page
    assert len(exported(api(supervisor), "category=water&likely=true")) == 2
    assert len(exported(api(supervisor), "category=water")) == 5


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_the_last_columns_say_how_a_message_came_and_with_what(
    file_format, api, supervisor, line, work, ready_made, monkeypatch
):
    monkeypatch.setattr(sheets, "CHUNK_ROWS", 2)
    monkeypatch.setattr(sheets, "MOST_KEPT_SENDERS", 3)
    attached = [Attached("voice"), position_at("3.0123", "34.0456")]
    store(line, [Incoming("by text", "+256772000001"), Incoming("hello", "telegram:772555111")])
    store(line, [Incoming("", "whatsapp:+256772000001", attachments=attached)])
    work()
    query = f"format={file_format}&order=oldest&fields=channel"
    table = exported(api(supervisor), query)
    assert list(table.headings.values())[-4:] == [
        "restricted_in",
        "field:channel",
        "message_channel",
        "attachments",
    ]
    assert [(row["message_channel"], row["attachments"]) for row in table][-4:] == [
        ("", ""),
        ("sms", ""),
        ("telegram", ""),
        ("whatsapp", "voice;position"),
    ]
    file = MessageFile(Upload("export", download(api(supervisor), query)), ImportOptions())
    assert sum(new for _rows, new in file.store(None)) == 0


def test_a_message_that_is_restricted_during_a_download_is_left_out(api, supervisor, violence, monkeypatch):
    monkeypatch.setattr(sheets, "CHUNK_ROWS", 1)
    content = api(supervisor).get("/api/v1/export/").streaming_content
    restrict(violence, [Message.objects.get(text__contains="call").pk], Cause.PERSON)
    data = b"".join(content).decode()
    assert "call" not in data and "=1+1" in data


def test_times_follow_a_change_of_the_clocks(api, supervisor, receive, settings):
    settings.TIME_ZONE = "America/Port-au-Prince"
    for moment in ("2026-03-08 06:59:59Z", "2026-03-08 07:00:00Z"):
        Message.objects.filter(pk__in=(ids := receive("hello"))).update(received_at=moment)
        touch(ids)
    table = exported(api(supervisor), "q=hello&order=oldest")
    assert table.column("received_at") == ["2026-03-08 01:59:59-05:00", "2026-03-08 03:00:00-04:00"]


def test_a_download_is_compressed_once_for_those_who_ask(pages, supervisor, monkeypatch):
    monkeypatch.setattr(sheets, "CHUNK_ROWS", 1)
    client = pages(supervisor)
    answer = client.get("/api/v1/export/", headers={"Accept-Encoding": "gzip, br"})
    assert answer["Content-Encoding"] == "gzip"
    assert gzip.decompress(b"".join(answer.streaming_content)) == download(client, "")
