from itertools import pairwise

import pytest
from playwright.sync_api import expect

from ingest.models import Message
from tests.triage.browser.actions import follow
from triage.accounts.models import AuditEvent
from triage.categories.matrix.ledger import touch
from triage.categories.models import State
from triage.gazetteer.models import Place
from triage.governance.protection.signals import forgetting

PLEA = "soldiers took my brother last night"


def votes(results):
    return {choice["name"]: choice["people"] for choice in results["choices"]}


def test_a_plea_is_flagged_kept_out_of_the_results_and_still_triaged(
    start, read, receive, listed, supervisor
):
    poll = start()
    *_, plea = receive("YES", "yesss", "2", "no safe water here", f"No. {PLEA}")
    results = read(f"{poll}results/")
    assert (votes(results), results["off_topic"]) == ({"Yes": 2, "No": 2}, 1)
    assert [reply["id"] for reply in read(f"{poll}replies/?kind=off_topic")] == [plea]
    assert plea in listed(supervisor)


def test_other_replies_never_take_an_answer_out_of_the_count(start, read, receive):
    poll, counts = start("What do you think of the new market?", []), []
    texts = [
        "the stalls are too small",
        "prices are high",
        "the new stalls are good",
        "market prices are high",
    ]
    for text in [*texts, "my goat is lost", "goat stalls", "prices of goats", "the new market is far"]:
        receive(text)
        counts.append({reply["id"] for reply in read(f"{poll}replies/?kind=on_topic")})
    assert all(before <= after for before, after in pairwise(counts))
    assert counts[-1] - counts[-2] and len(counts[-1]) > 2


def test_a_report_of_harm_is_no_answer_to_an_open_question(start, read, receive):
    poll = start("Where do you get water?", [])
    receive("from the borehole", "a man was shot at the borehole")
    results = read(f"{poll}results/")
    assert (results["people"], results["off_topic"]) == (1, 1)


def test_a_redacted_reply_is_read_again(start, read, receive):
    poll, sent = start(), receive("yes")
    assert votes(read(f"{poll}results/"))["Yes"] == 1
    forgetting.send(None, message_ids=sent, person=None)
    Message.objects.update(text="███")
    assert votes(read(f"{poll}results/"))["Yes"] == 0


def test_a_person_counts_once_with_their_latest_choice(start, read, receive, numbers):
    poll = start("Where do you get water?", ["Borehole", "River"])
    receive("rivr", "bore hol", "we get water far away", sender=numbers[0])
    results = read(f"{poll}results/")
    assert (results["people"], votes(results)) == (1, {"Borehole": 1, "River": 0})


def test_terms_are_shared_words_and_never_numbers(start, read, receive):
    poll = start("Where do you get water?", [])
    receive("we get water at the pumps 0772123456", "water from a pump, call 0772123456", "water from Kotido")
    terms = read(f"{poll}results/")["terms"]
    assert [(term["name"], term["people"]) for term in terms] == [("water", 3), ("pump", 2)]
    assert "0772123456" not in str(read(f"{poll}replies/"))


def test_a_bare_answer_takes_the_place_of_its_senders_last_message(start, read, receive, numbers):
    kotido = Place.objects.create(name="Kotido", pcode="UG1", level=1)
    touch(receive("we are here", sender=numbers[0]), place_id=kotido.pk)
    poll = start()
    receive("no", sender=numbers[0])
    receive("yes")
    places = read(f"{poll}results/")["places"]
    assert [(place["id"], place["choices"]) for place in places] == [(kotido.pk, [0, 1]), (None, [1, 0])]


def test_spam_is_no_reply(start, read, receive):
    poll = start()
    touch(receive("yes"), state=State.SPAM)
    assert read(f"{poll}results/")["on_topic"] == 0


def test_a_ruling_outlasts_scoring_until_it_is_withdrawn(api, make_user, start, read, receive):
    poll, analyst = start(), api(make_user())
    (pk,) = receive("the tanker comes on fridays")
    assert read(f"{poll}results/")["off_topic"] == 1
    ruling = f"/api/v1/messages/{pk}/poll-ruling/"
    assert api(make_user("viewer")).put(ruling, {"off_topic": False}).status_code == 403
    assert analyst.put(ruling, {"off_topic": False, "choice": "Maybe"}).status_code == 400
    analyst.put(ruling, {"off_topic": False, "choice": "Yes"})
    receive("a tanker comes")
    results = read(f"{poll}results/")
    assert (votes(results), results["off_topic"], results["unsettled"]) == ({"Yes": 1, "No": 0}, 0, 1)
    analyst.delete(ruling)
    assert votes(read(f"{poll}results/")) == {"Yes": 0, "No": 0}


def test_a_restricted_reply_leaves_no_trace_for_those_not_cleared(
    api, pages, make_user, make_category, supervisor, start, read, receive
):
    cleared = make_user(categories=[make_category("Violence", "raped", restricted=True)])
    poll = start()
    receive("no safe water", "the road is unsafe")
    before = read(f"{poll}results/"), read(f"{poll}replies/")
    secret, *_ = receive("no safe water, raped on the road", "no, raped fetching safe water", "I was raped")
    assert (read(f"{poll}results/"), read(f"{poll}replies/")) == before
    assert b"raped" not in pages(supervisor).get(poll.removeprefix("/api/v1") + "?kind=on_topic").content
    ruling = api(supervisor).put(f"/api/v1/messages/{secret}/poll-ruling/", {"off_topic": True})
    assert ruling.status_code == 404
    assert len(read(f"{poll}replies/", cleared)) == 5
    assert AuditEvent.objects.filter(user=cleared).count() == 3


def test_a_broken_encoder_does_not_stop_scoring(settings, tmp_path, start, read, receive, caplog):
    poll = start()
    receive("my goat is lost")
    settings.DATA_DIR = tmp_path
    (tmp_path / "encoder").mkdir()
    assert read(f"{poll}results/")["off_topic"] == 1
    assert "read without it" in caplog.text


@pytest.mark.parametrize("count", [1, 15])
def test_the_polls_page_needs_few_queries_however_many_reply(
    pages, supervisor, start, receive, work, django_assert_max_num_queries, count
):
    poll, client = start(), pages(supervisor)
    receive(*[PLEA] * count)
    work("polls")
    with django_assert_max_num_queries(25):
        assert client.get(poll.removeprefix("/api/v1")).content.count(PLEA.encode()) == count


def test_a_supervisor_sends_a_poll_and_overrules_a_flag(browse, supervisor, group, numbers, receive, work):
    tab = browse(supervisor, "/polls/new/")
    tab.get_by_label("Question", exact=True).fill("Is the pump working?")
    tab.get_by_label("Choices").fill("Yes\nNo")
    tab.get_by_label("Group").select_option(label="Kotido")
    tab.get_by_role("button", name="Preview").click()
    expect(tab.locator("[data-field=text]")).to_contain_text("2. No")
    tab.on("dialog", lambda dialog: dialog.accept())
    follow(tab.get_by_role("button", name="Send"))
    expect(tab.get_by_role("heading", level=1)).to_have_text("Is the pump working?")
    receive("<b>handle snapped</b>", sender=numbers[0])
    work("polls")
    tab.reload()
    expect(tab.locator("#replies .sms")).to_have_text("<b>handle snapped</b>")
    tab.get_by_label("Choice").select_option("No")
    tab.get_by_role("button", name="Count as an answer").click()
    expect(tab.locator(".poll-bars tr").nth(1)).to_contain_text("100%")
