from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from ingest.intake import Incoming, store
from lexicons.keywords import Keyword
from triage.accounts.models import AuditEvent
from triage.categories.keywords import edit_keywords
from triage.categories.models import ModelVersion, Verdict


def test_paging_gives_each_message_once_while_the_queue_changes(water, make_user, receive, api, work):
    ids = receive(*(f"{'water' if number % 3 else 'pump'} at block {number}" for number in range(20)))
    client, seen, url = api(make_user()), [], "/api/v1/categories/water/queue/?limit=6"
    while url:
        page = client.get(url).json()
        seen += [message["id"] for message in page["results"]]
        url = page["next"]
        edit_keywords(None, water, [Keyword("pump", "strong" if len(seen) % 12 else "hint")])
        receive("water now")
    assert len(seen) == len(set(seen))
    assert set(ids) <= set(seen)


def test_a_cursor_whose_model_is_gone_says_to_start_again(water, make_user, receive, api):
    receive("water", "more water")
    client = api(make_user())
    url = client.get("/api/v1/categories/water/queue/?limit=1").json()["next"]
    ModelVersion.objects.all().delete()
    assert client.get(url).status_code == 409


@pytest.mark.parametrize(
    "query",
    [
        "cursor=x",
        "limit=0",
        "limit=1001",
        "since=soon",
        "place=-1",
        "ids=1,,2",
        "state=odd",
        "q=a%00",
        "q=wa*",
        "assignee=user-",
    ],
)
def test_a_bad_filter_gets_a_clear_answer(make_user, api, pages, query):
    answer = api(make_user()).get(f"/api/v1/messages/?{query}")
    assert answer.status_code == 400
    assert answer.json()["detail"]
    assert pages(make_user()).get(f"/inbox/?{query}").status_code in (200, 400)


def test_a_day_is_the_deployments_day(make_user, receive, listed, api, settings):
    settings.TIME_ZONE = "Africa/Kampala"
    times = [(10, 21, 30), (11, 20, 50), (11, 21, 10)]
    ids = [receive("hello", received_at=datetime(2026, 3, *time, tzinfo=UTC))[0] for time in times]
    day = {"since": "2026-03-11", "until": "2026-03-11"}
    assert listed(make_user(), order="oldest", **day) == ids[:2]
    assert api(make_user()).get("/api/v1/messages/count/", day).json() == {"count": 2}


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("cholera", {0}),
        ("colera", {0}),
        ("water", {1, 2}),
        ("C7", {1}),
        ("0048-B", {1}),
        ("35 water", {1}),
        ('"no water"', {2}),
        ("koti*", {2}),
        ("الماء", {3}),
        ("food", set()),
        ("!!", set()),
    ],
)
def test_search(water, make_user, receive, listed, query, found):
    texts = [
        "chol\u200dera in camp 4",
        "35 ppl in blok C7 need watr, card 0048-B",
        "no water in Kotido",
        "لا ماء",
        "a flood",
    ]
    ids = receive(*texts)
    assert set(listed(make_user(), q=query)) == {ids[index] for index in found}


def test_a_number_is_looked_up_only_with_the_permission(make_user, receive, listed, api, settings):
    settings.COUNTRY = "UG"
    ids = receive("hello", sender="+256700000123") + receive("ring 0700 000 123 about card AB1234567")
    assert listed(make_user(may_see_numbers=True), q="0700 000 123", order="oldest") == ids
    assert listed(make_user(), q="ab1234567") == ids[1:]
    assert AuditEvent.objects.filter(action="number looked up").exists()
    assert api(make_user()).get("/api/v1/messages/", {"q": "0700 000 123"}).status_code == 400


def test_a_translation_is_searched_and_matched(water, make_user, receive, listed, api, work):
    _other, pk = receive("bonjou", "nou bezwen dlo")
    analyst = make_user()
    api(analyst).put(f"/api/v1/messages/{pk}/translation/", {"text": "we need water"})
    work()
    assert (
        listed(analyst, q="water")
        == listed(analyst, q="dlo")
        == listed(analyst, category="water")[:1]
        == [pk]
    )


def test_unsorted_holds_what_no_category_wants(water, make_category, make_user, receive, listed, decide):
    make_category("food", "food")
    wanted, stray = receive("no water", "what is this line for")
    analyst = make_user()
    assert listed(analyst, lane="unsorted") == [stray]
    decide(analyst, "no", wanted, category="water")
    decide(analyst, "dismiss", stray)
    assert listed(analyst, lane="unsorted") == [wanted]
    assert listed(analyst, state="dismissed") == [stray]


def test_repeats_fold_but_different_places_do_not(water, make_user, receive, pages, listed):
    ids = receive("no water in Kotido", "No water in Kotido, please!", "no water in Moroto")
    cards = pages(make_user()).get("/inbox/?category=water").context["cards"]
    assert sorted(sorted(card.ids) for card in cards) == [ids[:2], ids[2:]]
    assert len(listed(make_user(), category="water")) == 3


def test_a_row_shows_its_matches_reading_and_reasons(water, make_user, receive, pages):
    receive("ppl need <b>WATER</b>")
    html = pages(make_user()).get("/inbox/?category=water").content.decode()
    assert "&lt;b&gt;<mark>WATER</mark>&lt;/b&gt;" in html
    assert "people need" in html
    assert "Keywords:" in html


def test_a_queue_opens_on_recent_days_and_says_what_is_older(water, make_user, receive, pages):
    receive("old water", "stale water", received_at=timezone.now() - timedelta(days=40))
    client = pages(make_user())
    assert len(client.get("/inbox/?category=water").context["cards"]) == 2
    receive("fresh water")
    answer = client.get("/inbox/?category=water")
    assert len(answer.context["cards"]) == 1
    assert "2 older messages" in answer.content.decode()
    assert len(client.get("/inbox/?category=water&since=").context["cards"]) == 3


def test_a_closed_backlog_teaches_nothing_and_spares_what_is_urgent(
    water, make_user, receive, listed, api, decide
):
    old, urgent = receive("old water", "help water", received_at=datetime(2026, 1, 5, tzinfo=UTC))
    (fresh,) = receive("fresh water")
    supervisor = make_user("supervisor")
    decide(supervisor, "not_urgent", old)
    decide(supervisor, "urgent", urgent)
    closed = api(supervisor).post("/api/v1/backlog-closures/", {"category": "water", "until": "2026-02-01"})
    assert closed.json() == {"count": 1}
    assert set(listed(supervisor, category="water")) == {urgent, fresh}
    assert listed(supervisor, state="not_reviewed") == [old]
    assert listed(supervisor, state="resolved") == []
    assert not Verdict.objects.exists()


def test_an_empty_queue_says_why(water, make_user, receive, pages, decide):
    analyst = make_user()
    client = pages(analyst)
    assert b"No messages yet" in client.get("/inbox/?category=water").content
    decide(analyst, "yes", *receive("water"), category="water")
    assert b"All read" in client.get("/inbox/?category=water").content
    assert b"No cases here" in client.get("/inbox/?category=water&state=resolved").content
    assert b"Nothing fits this view" in client.get("/inbox/?q=zebra").content
    store(None, [Incoming(text="more water")])
    assert b"waiting to be ranked" in client.get("/inbox/?category=water").content


def test_similar_messages_are_grouped(make_user, receive, api):
    asking = receive("when does school reopen", "when will the school reopen", "school reopen when?")
    receive("my goat is lost", "thanks for the radio show", "prices are high")
    (group,) = api(make_user()).get("/api/v1/messages/groups/?lane=unsorted").json()["results"]
    assert sorted(group["ids"]) == asking
    assert {"school", "reopen"} <= set(group["words"])


def test_a_saved_view_is_its_owners_alone(make_user, api, pages):
    owner, other = make_user(), make_user()
    view = api(owner).post("/api/v1/views/", {"name": "Kotido", "query": "q=kotido"}).json()
    assert b'href="?q=kotido"' in pages(owner).get("/inbox/").content
    assert api(other).get("/api/v1/views/").json()["results"] == []
    assert api(other).delete(f"/api/v1/views/{view['id']}/").status_code == 404
