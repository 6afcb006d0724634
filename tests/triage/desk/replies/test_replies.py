from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from ingest.models import Outgoing, Sender
from tests.support.harness import wait_until
from tests.triage.browser.actions import open_sheet
from triage.desk.replies.models import Acknowledgement, AcknowledgementPolicy, ReplyTemplate

PHONE = "+256772123456"


pytestmark = pytest.mark.usefixtures("line")


def test_a_reply_is_queued_once_and_resolves_what_needed_it(water, make_user, receive, api, decide, listed):
    (pk,) = receive("no water")
    analyst = make_user()
    decide(analyst, "yes", pk, category="water")
    client = api(analyst)
    client.post("/api/v1/outcomes/", {"messages": [pk], "category": "water", "outcome": "needs_reply"})
    for _ in range(2):
        client.post(f"/api/v1/messages/{pk}/replies/", {"text": "A truck comes at 3", "key": "k"})
    turns = client.get(f"/api/v1/messages/{pk}/conversation/").json()["results"]
    assert [(turn["text"], turn["state"]) for turn in turns] == [
        ("no water", None),
        ("A truck comes at 3", "queued"),
    ]
    assert listed(analyst, state="resolved") == [pk]


def test_the_conversation_leaves_out_restricted_messages_and_their_replies(abuse, make_user, receive, api):
    plain, secret = receive("we need seeds", sender=PHONE) + receive("she was raped", sender=PHONE)
    api(make_user("analyst", [abuse])).post(
        f"/api/v1/messages/{secret}/replies/", {"text": "Can we call you?"}
    )
    turns = api(make_user()).get(f"/api/v1/messages/{plain}/conversation/").json()["results"]
    assert [turn["text"] for turn in turns] == ["we need seeds"]


@pytest.mark.parametrize("rule", ["call", "never"])
def test_a_contact_rule_stops_a_reply(make_user, receive, api, rule):
    (pk,) = receive("hello")
    Sender.objects.update(contact_rule=rule)
    assert api(make_user()).post(f"/api/v1/messages/{pk}/replies/", {"text": "Hello"}).status_code == 400


def test_a_bulk_reply_leaves_out_who_it_must_and_needs_its_cost_confirmed(abuse, make_user, receive, api):
    ids = receive("water", "water please", sender=PHONE) + receive("water", "she was raped")
    ids += receive("water", "STOP", sender="+256772000001")[:1]
    ids += receive("water", sender="+256772000002")
    receive("I was raped", sender="+256772000002")
    client, body = api(make_user("analyst", [abuse])), {"messages": ids, "text": "ç" * 71}
    plan = client.post("/api/v1/bulk-replies/preview/", body).json()
    assert plan == {"recipients": 2, "segments": 4, "restricted": 1, "unreachable": 2}
    assert client.post("/api/v1/bulk-replies/", body | {"segments": 2}).status_code == 409
    assert not Outgoing.objects.exists()
    assert client.post("/api/v1/bulk-replies/", body | {"segments": 4}).json() == plan
    assert set(Outgoing.objects.values_list("in_reply_to", flat=True)) == {ids[1], ids[2]}


def test_a_bulk_preview_takes_no_query_for_each_recipient(
    make_user, receive, api, django_assert_max_num_queries
):
    body, client = {"messages": receive(*["water"] * 30), "text": "Hello"}, api(make_user())
    with django_assert_max_num_queries(12):
        assert client.post("/api/v1/bulk-replies/preview/", body).json()["recipients"] == 30


def test_a_bulk_reply_does_not_give_away_a_hidden_case_nor_text_its_sender(abuse, make_user, receive, api):
    plain, _secret = receive("water", "I was raped", sender=PHONE)
    sent = api(make_user()).post(
        "/api/v1/bulk-replies/", {"messages": [plain], "text": "Hello", "segments": 1}
    )
    assert sent.json() == {"recipients": 1, "segments": 1, "restricted": 0, "unreachable": 0}
    assert not Outgoing.objects.exists()


def test_templates_are_offered_by_category_language_and_past_use(
    water, make_category, make_user, receive, api
):
    client = api(make_user("expert"))
    make_category("food", "food")
    for category, language, text in [
        ("food", "en", "Food is given out on Monday."),
        ("water", "en", "We have told the water team."),
        ("water", "fr", "Nous avons prévenu l'équipe de l'eau."),
        ("", "en", "It is free."),
    ]:
        client.post("/api/v1/reply-templates/", {"category": category, "language": language, "text": text})

    def first_for(text):
        return client.get(f"/api/v1/messages/{receive(text)[0]}/templates/").json()["results"][0]["text"]

    assert first_for("we have no water") == "We have told the water team."
    assert first_for("nous avons besoin de water").startswith("Nous")
    client.post(
        f"/api/v1/messages/{receive('do you charge for food alerts')[0]}/replies/", {"text": "It is free."}
    )
    assert first_for("do you charge for food news") == "It is free."


def test_a_restricted_categorys_templates_are_for_cleared_staff(abuse, make_user, api):
    ReplyTemplate.objects.create(category=abuse, text="The safe house is on Hill Road")
    assert api(make_user("admin")).get("/api/v1/reply-templates/").json()["results"] == []


def test_the_acknowledgement_is_off_until_turned_on_then_weekly_and_never_for_a_secret(
    abuse, make_user, receive, api, work
):
    def acknowledged(*texts, **fields):
        receive(*texts, **fields)
        work("replies")
        return Outgoing.objects.count()

    assert acknowledged("hello") == 0
    api(make_user("supervisor")).put("/api/v1/acknowledgement/", {"enabled": True, "text": "Thank you."})
    assert acknowledged("she was raped", "START") == 0
    assert acknowledged("hello", "again", sender=PHONE) == acknowledged("and again", sender=PHONE) == 1
    Acknowledgement.objects.update(at=timezone.now() - timedelta(days=8))
    assert acknowledged("next week", sender=PHONE) == 2


def test_a_machine_that_answers_our_acknowledgement_is_not_answered_back(receive, work, listed, make_user):
    AcknowledgementPolicy(pk=1, enabled=True, text="Thank you.").save()
    for reference in range(4):
        receive(f"Command unknown, ref {reference}", sender=PHONE)
        work("replies")
    assert (Outgoing.objects.count(), len(listed(make_user()))) == (1, 4)


def test_replying_in_the_browser_to_one_and_to_many(water, make_user, receive, browse):
    receive("water one", "water two", "water three")
    receive("water four", "STOP", sender=PHONE)
    tab = browse(make_user(), "/inbox/?q=water&order=oldest")
    tab.locator("#context").get_by_label("Your reply").fill("😀" * 36)
    expect(tab.locator("#context")).to_contain_text("SMS: 2 UCS-2")
    tab.get_by_role("button", name="Send ⏎").click()
    expect(tab.locator(".thread .ours")).to_contain_text("Queued")

    tab.keyboard.press("Escape+x")
    tab.get_by_role("button", name="Tick all shown").click()
    bulk = open_sheet(tab, "Reply to all", "#bulk")
    for text in ("A truck comes", "A truck comes at 3"):
        bulk.get_by_label("Your reply").fill(text)
        expect(bulk.locator("table")).to_be_hidden()
        bulk.get_by_role("button", name="Check the cost").click()
        expect(bulk.locator("table")).to_be_visible()
    expect(bulk.locator("td")).to_have_text(["3", "3", "0", "1"])
    bulk.get_by_role("button", name="Confirm and send").click()
    wait_until(lambda: Outgoing.objects.filter(purpose="bulk").count() == 3)
