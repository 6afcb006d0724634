import logging

import pytest

from ingest.intake import Incoming, store
from lexicons.errors import InputError
from lexicons.keywords import Keyword
from ranking.model import MOST_CATEGORIES
from triage.categories import jobs
from triage.categories.catalogue import ensure_category, remove_category
from triage.categories.keywords import edit_keywords
from triage.categories.models import Entry, SpellingRule, Usage
from triage.categories.reading.spelling import spelling_changed
from triage.categories.verdicts import set_verdicts
from triage.pipeline.jobs import triage_new_messages
from triage.pipeline.steps import STEPS


@pytest.fixture
def poison():
    def choke(batch):
        for entry in batch.entries:
            if "poison" in entry.message.text:
                raise ValueError(entry.message.text)

    STEPS.insert(0, choke)
    yield
    STEPS.remove(choke)


def test_keyword_matches_come_first_and_every_message_is_in_the_queue(make_category, make_user, receive, api):
    make_category("Clean Water", "borehole", "water")
    receive("thank you", "bore hole brokn", "35 ppl in blok C7 need watr, card 0048-B")
    queue = api(make_user()).get("/api/v1/categories/clean-water/queue/").json()
    assert [message["keyword_match"] for message in queue["results"]] == [True, True, False]
    assert queue["next"] is None


def test_a_new_keyword_lifts_an_old_message(make_category, make_user, receive, listed, work):
    water = make_category("water", "water")
    ids = receive(*(f"the school needs books {number}" for number in range(5)), "our cistern cracked")
    edit_keywords(None, water, [Keyword("cistern")])
    work()
    assert listed(make_user(), category="water")[0] == ids[-1]


def test_a_new_abbreviation_reaches_an_old_message(make_category, make_user, receive, api, work):
    make_category("water", "borehole")
    receive("our bhx is dry")
    SpellingRule.objects.create(word="bhx", reading="borehole")
    spelling_changed(["bhx"])
    work()
    (message,) = api(make_user()).get("/api/v1/categories/water/queue/").json()["results"]
    assert (message["keyword_match"], message["text"], message["read_as"]) == (
        True,
        "our bhx is dry",
        "our borehole is dry",
    )


def test_verdicts_alone_teach_a_category(make_category, make_user, receive, listed, work):
    power = make_category("power")
    set_verdicts(None, power, receive("the transformer burnt", "transformer blew up again"), "yes")
    set_verdicts(None, power, receive("the school is shut", "school fees again"), "no")
    school, transformer = receive("school opens", "transformer sparks")
    assert listed(make_user(), category="power") == [transformer, school]


def test_a_queue_works_before_its_first_fit(make_category, make_user, receive, listed):
    other, match = receive("hello", "no water")
    make_category("water", "water")
    assert listed(make_user(), category="water") == [match, other]


def test_pending_counts_messages_and_stale_categories(make_category, client, work):
    make_category("water", "water")
    store(None, [Incoming(text="one"), Incoming(text="two")])
    assert client.get("/healthz").json() == {"pending": 3}
    work()
    assert client.get("/healthz").json() == {"pending": 0}


def test_one_message_that_fails_is_shown_and_the_rest_go_on(
    poison, make_category, make_user, receive, listed
):
    make_category("water", "water")
    _first, bad, _last = ids = receive("water one", "poison water", "water two")
    assert sorted(listed(make_user(), category="water")) == ids
    assert listed(make_user(), lane="unsorted") == [bad]
    assert Entry.objects.get(unreadable=True).pk == bad


def test_an_unreadable_message_goes_to_cleared_staff_first(poison, make_category, make_user, receive, listed):
    abuse = make_category("abuse", "raped", restricted=True)
    ids = receive("poison")
    assert listed(make_user()) == []
    assert listed(make_user("analyst", [abuse]), category="abuse") == ids


def test_a_failure_is_logged_without_the_text(poison, receive, caplog):
    receive("poison for Kotido")
    formatter = logging.getLogger().handlers[0].formatter
    (line,) = [formatter.format(record) for record in caplog.records]
    assert "ValueError" in line
    assert "Kotido" not in line


def test_every_job_can_run_twice(make_category, receive):
    make_category("water", "water")
    receive("no water")
    assert [triage_new_messages(), jobs.refit(), jobs.reread()] == [0, 0, 0]


def test_usage_counts_senders_not_messages(receive):
    receive(*["zorblat kwenye"] * 150, sender="+256772123456")
    receive(*["kwenye soko"] * 60)
    counts = Usage.load().counts
    assert (counts["kwenye"], counts["soko"], counts.get("zorblat")) == (61, 60, None)


def test_a_change_of_languages_reaches_stored_words(make_category, make_user, receive, api, work, settings):
    make_category("food", "manger")
    receive("nous mangerons demain")
    settings.MESSAGE_LANGUAGES = ["fr"]
    work()
    assert api(make_user()).get("/api/v1/categories/food/queue/").json()["results"][0]["keyword_match"]


def test_a_removed_category_leaves_no_verdicts_to_its_successor(make_category, make_user, receive, listed):
    old = make_category("old")
    ids = receive("hello")
    set_verdicts(None, old, ids, "no")
    listed(make_user())
    remove_category(make_user("admin"), old)
    make_category("new")
    assert listed(make_user(), category="new") == ids


def test_the_number_of_categories_is_limited(db):
    for number in range(MOST_CATEGORIES):
        ensure_category(None, f"category {number}")
    with pytest.raises(InputError, match="at most 500"):
        ensure_category(None, "one more")


def test_growth_waits_for_the_end_of_a_flood_but_a_verdict_does_not(water, receive, line, wait, monkeypatch):
    (first,) = receive("no water")
    monkeypatch.setattr(jobs, "BATCH_SIZE", 2)
    store(line, [Incoming(f"no water in camp {number}") for number in range(3)])
    triage_new_messages()
    assert jobs.refit() == 0
    set_verdicts(None, water, [first], "yes")
    assert jobs.refit() == 1

    store(line, [Incoming(f"no water in town {number}") for number in range(3)])
    triage_new_messages()
    assert jobs.refit() == 0
    wait(seconds=3)
    assert jobs.refit() == 1
