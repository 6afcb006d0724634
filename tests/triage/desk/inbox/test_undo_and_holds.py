"""Between a decision and its undo, other things happen to the message. None may expose it or bury it."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from triage.categories.access.restrictions import has_confirmed_hold
from triage.categories.models import Restriction

PERSON = "+256772000111"


@pytest.fixture
def officer(make_user, abuse, api, admin):
    user = make_user("analyst", [abuse], is_limited=False)
    assert api(admin).put("/api/v1/categories/abuse/screen/", {"kinds": ["abuse"]}).status_code < 300
    return user


@pytest.fixture
def undo(api):
    def delete(user, decision):
        assert api(user).delete(f"/api/v1/decisions/{decision.json()['key']}/").status_code < 300

    return delete


@pytest.mark.parametrize("translation", ["I was raped", "my uncle forced me to sleep with him last night"])
def test_undoing_a_yes_keeps_what_a_translation_has_revealed(
    translation, officer, receive, decide, undo, api, work, listed, supervisor
):
    (pk,) = receive("we are in block four")
    yes = decide(officer, "yes", pk, category="abuse")
    api(officer).put(f"/api/v1/messages/{pk}/translation/", {"text": translation})
    work()
    undo(officer, yes)
    assert (listed(supervisor), listed(officer, lane="screen")) == ([], [pk])


def test_undoing_a_yes_keeps_what_has_become_a_follow_up(officer, receive, decide, undo, listed, supervisor):
    first, second = receive("we are in block four", "come today", sender=PERSON)
    yes = decide(officer, "yes", second, category="abuse")
    decide(officer, "yes", first, category="abuse")
    undo(officer, yes)
    assert listed(supervisor) == []


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_an_undo_respects_a_keyword_that_came_after_the_verdict(
    answer, officer, receive, decide, undo, api, admin, listed
):
    (pk,) = receive("we are in block four")
    verdict = decide(officer, answer, pk, category="abuse")
    api(admin).post("/api/v1/categories/abuse/keywords/", {"text": "block"})
    undo(officer, verdict)
    assert listed(admin) == []


def test_undoing_a_yes_does_not_count_as_a_release(officer, receive, decide, undo, listed, supervisor):
    first, second = receive("we are in block four", "come today", sender=PERSON)
    decide(officer, "unsure", second, category="abuse")
    undo(officer, decide(officer, "yes", second, category="abuse"))
    decide(officer, "yes", first, category="abuse")
    assert listed(supervisor) == []


def test_undoing_a_release_reopens_what_uncleared_staff_have_set_aside(
    officer, receive, decide, undo, listed, supervisor
):
    (pk,) = receive("I was raped")
    release = decide(officer, "no", pk, category="abuse")
    decide(supervisor, "spam", pk)
    undo(officer, release)
    assert listed(officer, lane="screen") == [pk]


def test_undoing_a_release_leaves_a_resolved_case_closed(officer, receive, decide, undo, api):
    (pk,) = receive("I was raped")
    decide(officer, "yes", pk, category="abuse")
    api(officer).post("/api/v1/outcomes/", {"messages": [pk], "category": "abuse", "outcome": "resolved"})
    undo(officer, decide(officer, "no", pk, category="abuse"))
    assert not has_confirmed_hold(Restriction.objects.get(released=False).message.sender_id)


def test_a_follow_up_that_was_turned_down_before_it_was_held_is_screened(officer, receive, decide, api):
    first, second = receive("we are in block four", "come today", sender=PERSON)
    decide(officer, "no", second, category="abuse")
    decide(officer, "yes", first, category="abuse")
    (suspect,) = api(officer).get("/api/v1/screen/suspects/").json()["results"]
    assert suspect["message"]["id"] == second and suspect["holds"][0]["reason"]
    assert api(officer).post("/api/v1/screen/reviews/", {"release": [second]}).json()["released"] == 1


def test_unblocking_brings_back_what_was_once_spam_and_then_reopened(
    supervisor, receive, decide, api, listed
):
    reopened, spam = receive("we are in block four", "win a prize", sender=PERSON)
    decide(supervisor, "spam", reopened, spam)
    decide(supervisor, "reopen", reopened)
    for method in (api(supervisor).post, api(supervisor).delete):
        method(f"/api/v1/messages/{spam}/sender/block/")
    assert listed(supervisor, state="spam") == [spam]


def test_a_block_does_not_bury_a_message_that_is_imported_as_held(officer, receive, api, admin, work, listed):
    (pk,) = receive("we are in block four", sender=PERSON)
    api(admin).post(f"/api/v1/messages/{pk}/sender/block/")
    file = SimpleUploadedFile("held.csv", f"sender,text,restricted_in\n{PERSON},come today,abuse\n".encode())
    upload = api(admin).post("/api/v1/imports/", {"file": file}, format="multipart").json()
    api(admin).post(f"/api/v1/imports/{upload['id']}/start/")
    work("files")
    assert len(listed(officer, category="abuse")) == 1


@pytest.mark.parametrize("action", ["yes", "no", "dismiss"])
def test_undoing_many_messages_takes_no_more_queries_than_a_few(
    action, officer, receive, decide, undo, listed
):
    def queries_to_undo(count):
        ids = receive(*(f"I was raped in block {count}{n}" for n in range(count)))
        decision = decide(officer, action, *ids, category="abuse")
        with CaptureQueriesContext(connection) as queries:
            undo(officer, decision)
        assert set(ids) <= set(listed(officer, lane="screen"))
        return len(queries)

    assert queries_to_undo(2) >= queries_to_undo(20)
