import pytest
from playwright.sync_api import expect

from ingest.models import Message
from triage.accounts.models import AuditEvent

PHONE = "+256772123456"


def test_a_number_takes_the_permission_and_a_reason_and_is_logged(receive, make_user, api):
    (pk,) = receive("hello", sender=PHONE)
    url, allowed = f"/api/v1/messages/{pk}/sender/number/", make_user(may_see_numbers=True)
    assert api(make_user("supervisor")).post(url, {"reason": "curious"}).status_code == 403
    assert api(allowed).post(url, {"reason": " "}).status_code == 400
    assert api(allowed).post(url, {"reason": "not 0772999888"}).json() == {"number": PHONE}
    event = AuditEvent.objects.get(action="number revealed")
    assert (event.user, event.message_id, event.detail) == (allowed, pk, "not ••••••••••")


def test_anyone_tightens_a_contact_rule_and_only_those_in_charge_relax_it(receive, make_user, api):
    (pk,) = receive("hello")
    analyst, supervisor, url = (
        api(make_user()),
        api(make_user("supervisor")),
        f"/api/v1/messages/{pk}/sender/",
    )
    tries = [(analyst, "never"), (analyst, "call"), (supervisor, "call")]
    statuses = [
        client.put(url + "contact-rule/", {"contact_rule": rule}).status_code for client, rule in tries
    ]
    assert statuses == [204, 403, 204]
    assert analyst.get(url).json()["contact_rule"] == "call"


def test_a_block_sets_messages_aside_and_unblocking_brings_them_back(
    make_category, receive, make_user, api, decide, listed
):
    make_category("water", "water")
    analyst = make_user()
    waiting, accepted, spam = receive("win a prize", "no water", "buy now", sender=PHONE)
    decide(analyst, "yes", accepted, category="water")
    decide(analyst, "spam", spam)
    api(analyst).post(f"/api/v1/messages/{waiting}/sender/block/")
    (later,) = receive("win again", sender=PHONE)
    assert sorted(listed(analyst, state="spam")) == [waiting, spam, later]
    api(analyst).delete(f"/api/v1/messages/{waiting}/sender/block/")
    assert listed(analyst, state="spam") == [spam]


def test_a_block_never_buries_a_restricted_message(abuse, receive, make_user, api, listed):
    plain, earlier = receive("hello", sender=PHONE) + receive("she was raped", sender=PHONE)
    api(make_user()).post(f"/api/v1/messages/{plain}/sender/block/")
    (later,) = receive("raped again", sender=PHONE)
    assert sorted(listed(make_user(categories=[abuse]), category="abuse")) == [earlier, later]


def test_a_barred_colleague_loses_the_case_and_cannot_lift_the_bar(abuse, receive, make_user, api, listed):
    plain, secret = receive("hello", sender=PHONE) + receive("she was raped", sender=PHONE)
    worker, accused = make_user(categories=[abuse]), make_user("admin", [abuse], is_limited=False)
    api(worker).post("/api/v1/assignments/", {"messages": [secret], "assignee": f"user-{accused.pk}"})
    assert api(make_user()).post(f"/api/v1/messages/{plain}/bars/", {"user": accused.pk}).status_code == 403
    assert api(worker).post(f"/api/v1/messages/{secret}/bars/", {"user": worker.pk}).status_code == 400
    bar = api(worker).post(f"/api/v1/messages/{secret}/bars/", {"user": accused.pk}).json()

    assert (listed(accused), accused.cases.count()) == ([], 0)
    assert "barred" not in api(accused).get("/api/v1/audit/").text
    assert api(make_user("supervisor")).get(f"/api/v1/messages/{plain}/bars/").json()["results"] == []
    assert api(accused).delete(f"/api/v1/bars/{bar['id']}/").status_code == 404
    api(worker).delete(f"/api/v1/bars/{bar['id']}/")
    assert sorted(listed(accused)) == [plain, secret]


@pytest.mark.parametrize(("passage", "text"), [("0772", "ring 0772999888 now"), ("•" * 10, "ring ███ now")])
def test_masked_digits_can_be_redacted_but_not_guessed(receive, make_user, api, passage, text):
    (pk,) = receive("ring 0772999888 now")
    api(make_user("supervisor")).post(f"/api/v1/messages/{pk}/redactions/", {"passage": passage})
    assert Message.objects.get().text == text


@pytest.mark.parametrize(
    ("text", "passage", "left"),
    [("Aunt flaunted it, aunt's idea", "Aunt", "███ flaunted it, ███'s idea"), ("ไม่มีน้ำดื่ม", "น้ำ", "ไม่มี███ดื่ม")],
)
def test_a_redaction_spares_longer_words(receive, make_user, api, text, passage, left):
    (pk,) = receive(text)
    api(make_user("supervisor")).post(f"/api/v1/messages/{pk}/redactions/", {"passage": passage})
    assert Message.objects.get().text == left


def test_redacting_the_keyword_does_not_release_a_message(abuse, receive, make_user, api, work, listed):
    (pk,) = receive("she was raped")
    api(make_user("supervisor", [abuse])).post(f"/api/v1/messages/{pk}/redactions/", {"passage": "raped"})
    work()
    assert (Message.objects.get().text, listed(make_user())) == ("she was ███", [])


def test_the_panel_reveals_and_redacts(receive, make_user, browse):
    (pk,) = receive("my PIN is 4821", sender=PHONE)
    tab = browse(make_user("supervisor", may_see_numbers=True), f"/messages/{pk}/")
    tab.on("dialog", lambda question: question.accept())
    tab.get_by_text("More…").click()
    tab.get_by_role("button", name="Number and contact").click()
    tab.get_by_label("Why you need the number").fill("to call back")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text(PHONE)).to_be_visible()
    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Redact").click()
    tab.get_by_label("Words to redact").fill("4821")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    assert "my PIN is ███" in tab.content()
