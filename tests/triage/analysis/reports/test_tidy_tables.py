from base64 import b64encode

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from ingest.tables.reader import Upload, read_table
from tests.triage.route_walk.routes import ARGUMENT, all_routes
from triage.accounts.models import AuditEvent, Team, Token
from triage.accounts.tokens import issue_token
from triage.analysis.reports.tidy import readers
from triage.analysis.reports.tidy.downloads import TABLES

URL = "/api/v1/tidy-tables/{}/"


def token_client(user, scope="tables"):
    return APIClient(headers={"Authorization": f"Bearer {issue_token(user, 'Excel', scope)}"})


def fetch(client, name, **query):
    answer = client.get(URL.format(name), query)
    assert answer.status_code == 200, answer.content
    return answer.getvalue()


def rows(client, name, **query):
    return list(read_table(Upload(name, fetch(client, name, **query)), required=()))


@pytest.fixture
def work_on(line, water, call):
    """Accepts a message, answers it and refers it."""
    agency = Team.objects.create(name="=Aid", is_partner=True)

    def do(user, pk, **ground):
        call(user, "post", "decisions", action="yes", category="water", messages=[pk])
        call(user, "post", f"messages/{pk}/replies", text="Ring 0772555009")
        call(
            user,
            "post",
            f"messages/{pk}/referrals",
            category="water",
            partner=agency.pk,
            shared=["text"],
            **ground,
        )

    return do


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_the_tables_join_by_message_and_case(file_format, work_on, supervisor, receive, api, monkeypatch):
    monkeypatch.setattr(readers, "CHUNK_ROWS", 2)
    _hello, suggested, _thanks, taken = receive("hello", "no water", "thanks", "a dry pump")
    work_on(supervisor, taken)
    found = {name: rows(api(supervisor), name, format=file_format) for name in TABLES}
    assert [row["case_id"] for row in found["messages"]] == ["", "", "", str(taken)]
    pairs = found["message-categories"]
    assert [(int(row["message_id"]), row["status"], row["has_keyword"]) for row in pairs] == [
        (suggested, "suggested", "1"),
        (taken, "confirmed", "0"),
    ]
    shown = api(supervisor).get("/api/v1/categories/water/queue/").json()["results"][0]["score"]
    assert float(pairs[0]["probability"]) == pytest.approx(1 / (1 + 2.718282**-shown), abs=1e-3)
    (case,), (reply,), (referral,) = found["cases"], found["replies"], found["referrals"]
    assert (case["status"], case["categories"], case["owner"]) == ("referred", "water", supervisor.username)
    assert {row["case_id"] for row in (case, reply, referral)} == {str(taken)}
    assert (reply["state"], referral["status"]) == ("queued", "waiting")
    assert rows(api(supervisor), "cases", since=timezone.localdate().replace(year=2999, day=1)) == []


def test_texts_and_fields_come_only_when_asked_for_and_no_cell_is_a_formula(
    ready_made, work_on, supervisor, receive, api
):
    (pk,) = receive("=1+1 no water, ring 0772555001", place="Ann's yard", fields={"sex": "F", "age": "17"})
    work_on(supervisor, pk)
    client = api(supervisor)
    plain = b"".join(fetch(client, name) for name in TABLES).decode()
    assert not any(word in plain for word in ("no water", "Ring", "Ann", "field_", "12–17", "772100000"))
    assert ",'=Aid," in plain
    asked = fetch(client, "messages", texts=True, fields="age").decode()
    assert asked.endswith('"\'=1+1 no water, ring ••••••••••",,12–17\r\n') and "field_sex" not in asked
    assert AuditEvent.objects.first().detail.endswith("with texts, age")
    assert rows(client, "replies", texts=True)[0]["text"] == "Ring ••••••••••"


def test_a_read_only_token_has_no_clearance_and_by_default_no_texts(
    ready_made, work_on, cleared, receive, decide, api, call, work, stopped_clock
):
    (ordinary,) = receive("no water, ring 0772555001", sender="+256772555002")
    work_on(cleared, ordinary)
    call(cleared, "post", "bulk-replies", messages=[ordinary], text="A truck comes", segments=1)
    work()
    token = token_client(cleared)
    before = {name: fetch(token, name, fields="sex") for name in TABLES}
    (secret,) = receive("raped at the water point", sender="+256772555002", fields={"sex": "F"})
    decide(cleared, "yes", secret, category="abuse")
    work_on(cleared, secret, ground="consent", ground_note="By phone")
    for client in token, api(cleared):
        assert {name: fetch(client, name, fields="sex") for name in TABLES} == before
    assert b"abuse" not in before["categories"] and b"bulk" not in before["replies"]
    for name in "messages", "message-categories", "replies", "referrals":
        assert str(secret) in {row["message_id"] for row in rows(api(cleared), name, restricted=True)}

    with_texts = token_client(cleared, "tables_with_texts")
    for client, query in (token, "texts"), (token, "restricted"), (with_texts, "restricted"):
        assert client.get(URL.format("messages"), {query: True}).status_code == 403
    assert [row["text"] for row in rows(with_texts, "messages", texts=True)] == ["no water, ring ••••••••••"]


def test_a_read_only_token_can_call_nothing_else(admin):
    client, reached = token_client(admin, "tables_with_texts"), set()
    for route in all_routes():
        for method in route.access or ():
            path = ARGUMENT.sub("1", route.pattern.replace("<slug:table>", "messages"))
            answer = client.generic(method, path)
            if answer.status_code != 403 and not answer.get("Location", "").startswith("/login/"):
                reached.add((method, path, answer.status_code))
    assert reached == {("GET", URL.format("messages"), 200)}


def test_only_a_read_only_token_serves_as_a_password_and_only_while_its_owner_may_export(
    supervisor, make_user, api, pages
):
    def status(secret, path="/api/v1/tidy-tables/messages/", client=None):
        headers = {"Authorization": f"Basic {b64encode(f'any:{secret}'.encode()).decode()}"}
        return (client or APIClient()).get(path, headers=headers).status_code

    def add_token(user, **more):
        user.set_password("a few words together")
        user.save()
        return api(user).post(
            "/api/v1/tokens/", {"name": "Excel", "password": "a few words together", **more}
        )

    read_only, full = (add_token(supervisor, **more).json()["token"] for more in ({"scope": "tables"}, {}))
    assert Token.objects.last().scope == "full"
    assert [status(read_only), status(full), status(read_only, "/api/v1/messages/")] == [200, 401, 401]
    assert status("for a proxy", client=pages(supervisor)) == 200
    assert add_token(make_user("analyst"), scope="tables").status_code == 400
    supervisor.role = "analyst"
    supervisor.save()
    assert status(read_only) == 403


@pytest.mark.parametrize("name", ["messages", "message-categories", "cases", "replies", "referrals"])
def test_a_message_restricted_during_a_download_is_left_out(name, work_on, cleared, receive, decide):
    kept, hidden = receive("no water", "dirty water")
    for pk in kept, hidden:
        work_on(cleared, pk)
    answer = token_client(cleared).get(URL.format(name))
    decide(cleared, "yes", hidden, category="abuse")
    assert [line.split(b",")[0] for line in answer.getvalue().splitlines()[1:]] == [b"%d" % kept]


def test_a_table_too_large_for_a_workbook_is_refused_before_it_starts(
    water, make_category, supervisor, receive, api, monkeypatch
):
    make_category("food", "food")
    receive("food and water")
    monkeypatch.setattr(readers, "MAX_XLSX_ROWS", 1)
    statuses = [api(supervisor).get(URL.format(name), {"format": "xlsx"}).status_code for name in TABLES]
    assert dict(zip(TABLES, statuses, strict=True)) == dict.fromkeys(TABLES, 200) | {
        "message-categories": 400
    }
