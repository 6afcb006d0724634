import socket

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from tests.triage.browser.tour import DESK, PHONE
from triage.accounts.models import AuditEvent
from triage.categories.models import Category
from triage.desk.inbox.models import Event
from triage.desk.referrals.jobs import tell_partners


@pytest.fixture
def refer(case, owner, agency, call):
    def post(**fields):
        body = {"category": "water", "partner": agency.pk, "shared": ["text"], **fields}
        return call(owner, f"messages/{case}/referrals", **body)["id"]

    return post


def theirs(call, partner, **filters):
    return call(partner, "referrals", "get", **filters)["results"]


def test_a_partner_is_told_by_a_link_and_never_the_text(refer, partner, settings, mailoutbox, wait):
    settings.EMAIL_ENABLED, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    partner.email = "desk@example.org"
    partner.save()
    pk = refer(note="The pump is red")
    with socket.socket() as silent:  # It holds a port, and takes no connection.
        silent.bind(("127.0.0.1", 0))
        settings.EMAIL_HOST, settings.EMAIL_PORT = silent.getsockname()
        assert (tell_partners(), tell_partners()) == (1, 0)
    settings.EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
    wait(minutes=2)
    assert (tell_partners(), tell_partners()) == (1, 0)
    (mail,) = mailoutbox
    assert (mail.to, f"/referrals/{pk}/" in mail.body) == (["desk@example.org"], True)
    assert not any(word in (mail.subject + mail.body).lower() for word in ("pump", "water"))


def test_a_follow_up_reaches_the_partner_only_if_it_is_ticked_and_not_held(
    refer, case, abuse, owner, partner, write, receive, call
):
    pk, first, second = refer(), write("it is the east pump"), write("my name is private")
    assert theirs(call, partner)[0]["follow_ups"] == []
    call(owner, f"referrals/{pk}/follow-ups", "put", status=400, follow_ups=receive("someone else"))
    call(owner, f"referrals/{pk}/follow-ups", "put", follow_ups=[first, second])
    call(owner, "decisions", action="move", target="abuse", messages=[second])
    assert theirs(call, partner)[0]["follow_ups"] == [{"text": "it is the east pump"}]


def test_a_question_is_unread_for_the_owner_and_the_partner_sees_only_what_is_written_to_them(
    refer, case, owner, partner, call
):
    pk = refer()
    for _ in range(2):
        call(partner, f"referrals/{pk}/progress", kind="question", text="Which pump?")
    assert call(owner, f"cases/{case}", "get")["unread"]
    call(owner, f"messages/{case}/notes", text="They are slow")
    call(owner, f"referrals/{pk}/notes", text="The east one, ring 0772999888")
    assert [each["text"] for each in theirs(call, partner)[0]["updates"]] == [
        "Which pump?",
        "The east one, ring ••••••••••",
    ]


@pytest.mark.parametrize(("result", "status"), [("helped", "needs_reply"), ("not_reached", "needs_action")])
def test_the_partners_outcome_hands_the_case_back(result, status, refer, case, owner, partner, call):
    pk = refer()
    call(partner, f"referrals/{pk}/outcome", result=result, text="We went on Monday")
    assert call(owner, f"cases/{case}", "get").items() >= {"status": status, "unread": True}.items()
    (finished,) = theirs(call, partner, finished=True)
    assert (theirs(call, partner), finished["result"], "text" in finished) == ([], result, False)
    call(partner, f"referrals/{pk}/outcome", status=409, result="partly", text="Again")
    call(owner, f"referrals/{pk}", "delete", status=409)


def test_a_partners_colleague_is_asked_before_handing_back_what_was_just_accepted(
    refer, partner, agency, make_user, call
):
    pk, version = refer(), theirs(call, partner)[0]["version"]
    call(partner, f"referrals/{pk}/answer", accept=True, version=version)
    call(
        make_user("partner", team=agency), f"referrals/{pk}/answer", status=409, accept=False, version=version
    )


def test_the_reason_for_handing_back_is_no_progress(refer, case, partner, call):
    call(partner, f"referrals/{refer()}/answer", accept=False, text="Too far")
    assert Event.objects.get(message=case, text="Too far").kind == Event.Kind.NOTE


def test_a_partner_who_answers_too_late_hears_why(refer, owner, partner, call):
    call(owner, f"referrals/{(pk := refer())}", "delete")
    assert "withdrawn" in call(partner, f"referrals/{pk}/answer", status=404, accept=True)["detail"]


def test_the_details_name_the_day_to_chase_only_once_the_partner_has_accepted(
    refer, case, owner, partner, call, pages
):
    pk, details = refer(), f"/messages/{case}/context/"
    assert "<span>Due</span>" in pages(owner).get(details).text
    call(partner, f"referrals/{pk}/answer", accept=True)
    assert "<span>Chase</span>" in pages(owner).get(details).text


def test_a_draft_on_one_card_outlives_an_answer_on_another(
    transactional_db, refer, agency, owner, partner, receive, call, browse
):
    refer()
    call(owner, "decisions", action="yes", category="water", messages=(other := receive("water is brown")))
    call(owner, "bulk-referrals", messages=other, partner=agency.pk, shared=["text"])
    tab = browse(partner, "/referrals/")
    first, second = (tab.locator(".card", has_text=text) for text in ("at the pump", "is brown"))
    first.locator("textarea").fill("We go today")
    second.locator("textarea").fill("Half a thought")
    first.get_by_role("button", name="Accept").click()
    expect(first.locator(".remark")).to_contain_text("We go today")
    expect(second.locator("textarea")).to_have_value("Half a thought")
    expect(first.locator("textarea")).to_have_value("")
    assert tab.evaluate("sessionStorage.drafts") is None


def test_a_partner_who_finishes_their_last_referral_is_told_that_none_is_open(
    transactional_db, refer, partner, browse
):
    refer()
    tab = browse(partner, "/referrals/")
    # Some browsers press a form's first button for Enter in a menu, and that must not be Accept.
    expect(tab.locator("main form button").first).to_be_disabled()
    tab.locator("textarea").fill("The pump is mended")
    tab.get_by_label("Outcome").select_option(label="Helped")
    tab.get_by_role("button", name="Finish").click()
    expect(tab.locator(".empty h2")).to_have_text("No referral is open")


def test_an_open_dialog_stays_in_sight_when_the_window_narrows(transactional_db, case, owner, agency, browse):
    tab = browse(owner, "/inbox/?lane=mine", viewport=DESK)
    tab.get_by_role("button", name="Refer to a partner").click()
    tab.set_viewport_size(PHONE)
    tab.locator("dialog[open]").get_by_label("Note for the partner").fill("Still here")
    expect(tab.locator(".inbox")).to_have_attribute("data-pane", "properties")


def test_an_accepted_referral_is_overdue_on_its_day_to_chase(wait, refer, case, owner, partner, call, listed):
    call(partner, f"referrals/{refer()}/progress", text="A team is on its way")
    wait(days=6)
    assert listed(owner, lane="overdue") == []
    wait(days=2)
    assert listed(owner, lane="overdue") == [case]
    call(owner, "outcomes", messages=[case], due_at="2999-01-01T00:00:00Z")
    assert (listed(owner, lane="overdue"), call(owner, f"cases/{case}", "get")["status"]) == ([], "referred")


def test_referring_in_bulk_says_what_it_left_out(
    refer, case, abuse, agency, partner, make_user, receive, call
):
    officer = make_user("analyst", [abuse], is_limited=False)
    refer()
    *accepted, unread = receive("water one", "water two", "raped at the water point", "water three")
    call(officer, "decisions", action="yes", category="water", messages=accepted)
    body = {"messages": [case, *accepted, unread], "partner": agency.pk, "shared": ["text"]}
    assert call(officer, "bulk-referrals", **body) == {"referred": 2, "restricted": 1, "left_out": 2}
    assert "already with" in call(officer, "bulk-referrals", status=409, **body)["detail"]
    assert len(theirs(call, partner)) == 3


def test_a_bulk_referral_asks_first_when_a_colleague_has_resolved_one_of_its_cases(
    water, agency, owner, make_user, receive, call
):
    colleague, ids = make_user("analyst"), receive("water one", "water two")
    call(owner, "decisions", action="yes", category="water", messages=ids)
    versions = [call(owner, f"messages/{pk}", "get")["version"] for pk in ids]
    call(colleague, "outcomes", messages=ids[1:], outcome="resolved")
    body = {"messages": ids, "version": versions, "partner": agency.pk, "shared": ["text"]}
    assert "Meanwhile" in call(owner, "bulk-referrals", status=409, **body)["detail"]
    assert [call(owner, f"cases/{pk}", "get")["status"] for pk in ids] == ["open", "resolved"]


def test_a_bulk_referral_passes_over_a_category_that_is_only_counted(
    water, make_category, agency, partner, owner, receive, call
):
    Category.objects.filter(pk=make_category("thanks", "thanks").pk).update(kind=Category.Kind.COUNT)
    ids = receive("thanks, but no water", "thanks")
    call(owner, "decisions", action="yes", category="thanks", messages=ids)
    call(owner, "decisions", action="yes", category="water", messages=ids[:1])
    body = {"messages": ids, "partner": agency.pk, "shared": ["text"]}
    assert call(owner, "bulk-referrals", **body) == {"referred": 1, "restricted": 0, "left_out": 1}
    assert [each["category"] for each in theirs(call, partner)] == [water.name]


def test_a_bulk_referral_makes_no_more_queries_for_more_cases(water, agency, partner, owner, receive, call):
    ids, counts = receive(*(f"water in block {number}" for number in range(22))), []
    call(owner, "decisions", action="yes", category="water", messages=ids)
    for some in (ids[:2], ids[2:]):
        with CaptureQueriesContext(connection) as queries:
            call(owner, "bulk-referrals", messages=some, partner=agency.pk, shared=["text"])
        counts.append(len(queries))
    assert counts[1] <= counts[0]
    assert {each["version"] > 0 for each in theirs(call, partner)} == {True}
    assert AuditEvent.objects.filter(action="message referred").count() == len(ids)


def test_the_partner_filter_keeps_a_secret_referral_secret_after_a_release(
    water, abuse, agency, owner, make_user, write, call, listed
):
    officer, pk = make_user("analyst", [abuse], is_limited=False), write("raped at the water point")
    call(officer, "decisions", action="yes", category="water", messages=[pk])
    ground = {"ground": "child_protection", "ground_note": "A minor"}
    call(officer, f"messages/{pk}/referrals", category="water", partner=agency.pk, shared=["text"], **ground)
    call(officer, "decisions", action="no", category="abuse", messages=[pk])
    assert (listed(owner), listed(owner, partner=agency.pk)) == ([pk], [])
    assert listed(officer, partner=agency.pk) == [pk]
