from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.utils import timezone

from ingest.intake import Incoming, store
from tests.support.gazetteers import load

START = datetime(2026, 3, 1, 12, tzinfo=UTC)


@pytest.fixture
def insights(api):
    def get(user, path="/api/v1/insights/", **scope):
        answer = api(user).get(path, scope)
        assert answer.status_code == 200, answer.content
        return answer.json()

    return get


@pytest.fixture
def history(work):
    def add(*day_text_sender):
        rows = [
            Incoming(text, sender, sent_at=START + timedelta(day)) for day, text, sender in day_text_sender
        ]
        store(None, rows, source="import")
        work()

    return add


def usual_fortnight():
    return [(day, f"water in {town}", "") for day in range(14) for town in ("Jacmel", "Delmas")]


@pytest.mark.parametrize(("basis", "is_limited"), [("likely", False), ("likely", True), ("accepted", False)])
def test_every_count_is_what_its_link_lists(
    districts, make_category, receive, make_user, decide, insights, listed, basis, is_limited
):
    water, _food = make_category("Water", "water"), make_category("Food", "food")
    make_category("Abuse", "beaten", restricted=True)
    receive(
        "water in Jacmel",
        "food in Delmas",
        "beaten, water, Jacmel",
        received_at=timezone.now() - timedelta(2),
    )
    yes, no, spam, _ = receive("dry pump in Leogan", "water in Delmas", "buy water", "water and food")
    boss = make_user("admin")
    for action, pk in ("yes", yes), ("no", no), ("spam", spam):
        assert decide(boss, action, pk, category="water").status_code == 200
    user = make_user(categories=[water] if is_limited else [])

    for scope in {}, {"category": "water"}, {"category": "water", "place": districts["W"]}:
        found = insights(user, basis=basis, **scope)
        for figure in found["total"], *found["periods"][-3:], *found["categories"], *found["places"]:
            assert len(listed(user, **dict(parse_qsl(urlsplit(figure["url"]).query)))) == figure["count"]
    found = insights(user, basis=basis, category="water")
    assert found["total"]["count"] == {"likely": 3, "accepted": 1}[basis]
    assert [queue["count"] for queue in found["backlog"]] == [2]


def test_days_are_the_deployments(settings, receive, make_user, insights):
    settings.TIME_ZONE = "Africa/Kampala"
    for day, hour, minute in (10, 21, 30), (11, 20, 50), (11, 21, 10):
        receive("help", received_at=datetime(2026, 3, day, hour, minute, tzinfo=UTC))
    found = insights(make_user(), since="2026-03-10", until="2026-03-12")
    assert [period["count"] for period in found["periods"]] == [0, 2, 1]


def test_an_old_archive_opens_where_it_ends(history, make_user, insights):
    history((3, "help", ""))
    assert insights(make_user())["until"] == "2026-03-04"


def test_restricted_messages_leave_no_trace_and_small_counts_are_hidden(
    districts, make_category, receive, make_user, insights, pages
):
    abuse = make_category("Abuse", "beaten", restricted=True)
    make_category("Water", "water")
    receive("water in Jacmel")
    outsider, cleared = make_user("admin"), make_user(categories=[abuse], is_limited=False)
    before = insights(outsider)
    receive(*["beaten, no water, Delmas"] * 5, "beaten in Jacmel")
    assert insights(outsider) == insights(cleared, "/api/v1/insights/report/") == before
    assert pages(outsider).get("/insights/?category=abuse").status_code == 404

    found = insights(cleared, category="abuse")
    counts = {part["place"]["name"]: part["count"] for part in found["places"]}
    assert counts == {"Delmas": 5, "Jacmel": None, "Carrefour": None, "Léogâne": None}
    assert "Jacmel: &lt;5" in pages(cleared).get("/insights/?category=abuse").text


def test_the_places_add_up_whatever_their_levels(districts, api, admin, receive, insights, pages):
    api(admin).post("/api/v1/places/", {"name": "Camp Zorvex", "inside": "W1"})
    load("pcode,name\nN,Nippes\n")
    for place in "Camp Zorvex", "Léogâne", "Léogâne", "Ouest", "Nippes", "":
        receive("no water", place=place)

    def counts(**scope):
        return {part["name"]: part["count"] for part in insights(admin, **scope)["places"] if part["count"]}

    assert counts() == {"Léogâne": 3, "Ouest (no more exact place)": 1, "Nippes": 1}
    assert counts(place=districts["W1"]) == {"Léogâne (no more exact place)": 2, "Camp Zorvex": 1}
    assert (
        "<title>Léogâne (no more exact place): 2"
        in pages(admin).get("/insights/", {"place": districts["W1"]}).text
    )
    _header, *rows = b"".join(
        api(admin).get("/api/v1/insights/download/?chart=places").streaming_content
    ).splitlines()
    assert sum(int(row.split(b",")[-1]) for row in rows) == insights(admin)["total"]["count"] == 6


def test_many_senders_make_a_spike_and_one_does_not(districts, make_category, history, make_user, insights):
    make_category("Water", "water")
    crowd = [(14, "water in Jacmel", f"+2567720000{number:02}") for number in range(12)]
    history(*usual_fortnight(), *crowd, *[(14, "water in Delmas", "+256772999999")] * 12)
    spikes = [spike for spike in insights(make_user())["spikes"] if spike["place"]]
    assert [(spike["place"]["name"], spike["category"], spike["until"]) for spike in spikes] == [
        ("Jacmel", "water", "2026-03-15")
    ]


def test_silent_districts_take_no_room_in_the_search_for_spikes(
    districts, make_category, history, make_user, insights, monkeypatch
):
    make_category("Water", "water")
    history((14, "water in Jacmel", "+256772000001"))
    rows = []
    monkeypatch.setattr("ranking.spikes.find_spikes", lambda counts: rows.append(len(counts)) or [])
    insights(make_user())
    assert max(rows) == 2  # Jacmel, and the messages in no district.


def test_rising_words_need_several_senders_and_hold_no_secret(make_category, history, make_user, insights):
    abuse = make_category("Abuse", "beaten", restricted=True)
    lately = [
        ("there are 0772123456 cholera and more", ""),
        ("beaten by the warden", ""),
        ("lottery", "+256772999999"),
    ]
    history(*usual_fortnight() * 4, *[(20, text, sender) for text, sender in lately] * 10)
    found = insights(make_user(categories=[abuse], is_limited=False))
    assert [(word["word"], word["count"]) for word in found["rising_words"]] == [("cholera", 10)]


def test_the_first_decision_is_timed_but_not_on_imports(
    make_category, receive, history, make_user, decide, insights, listed
):
    make_category("Water", "water")
    user = make_user()
    history((0, "water", ""))
    for hours in 1, 2, 9:
        receive("water", received_at=timezone.now() - timedelta(hours=hours))
    decide(user, "yes", *listed(user), category="water")
    (timed,) = insights(user, since="2026-03-01")["response_times"]
    assert (timed["kind"], timed["count"], round(timed["median_seconds"] / 3600)) == ("decision", 3, 2)


@pytest.mark.parametrize(
    "query", ["since=2026-02-02&until=2026-02-01", "since=0001-01-01", "until=9999-12-31"]
)
def test_an_impossible_period_is_refused(pages, make_user, query):
    assert pages(make_user()).get(f"/insights/?{query}").status_code == 400


@pytest.mark.parametrize(
    "path", ["/insights/?category=&place=&since=", "/insights/report/?since=1970-01-01&until=1979-01-01"]
)
def test_an_empty_installation_says_what_to_do(pages, make_user, path):
    assert "Import boundaries" in pages(make_user("viewer")).get(path).text
