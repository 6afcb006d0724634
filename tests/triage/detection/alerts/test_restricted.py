"""An alert goes to someone who can see its message now."""

import pytest

from ingest.models import Message, Sender
from triage.categories.access.restrictions import release, restrict
from triage.categories.matrix.ledger import changing
from triage.categories.models import Bar, Category, Cause
from triage.detection.alerts import rota
from triage.detection.alerts.models import Alert
from triage.governance.protection.erasure import erase_number
from triage.governance.team.staff import set_access

PLEA = "we are trapped in Kotido, call 0772555123"
REPORT = "she was raped in Kotido"
SENDER = "+256772555001"


@pytest.fixture
def off_duty(duty):
    def reachable(**fields):
        user = duty(**fields)
        user.shifts.all().delete()
        return user

    return reachable


def let_out(category, message):
    with changing():
        release(category, [message])


@pytest.mark.parametrize("answer", ["acknowledge", "yes", "dismiss", None])
def test_restricting_a_message_alerts_cleared_staff_at_once_whatever_uncleared_staff_did(
    answer, abuse, water, duty, receive, texts, api, decide, pages
):
    analyst, cleared = duty(), duty(level=2, cleared=[abuse])
    (message,) = receive(PLEA)
    assert (len(texts(analyst)), len(texts(cleared))) == (1, 0)
    if answer == "acknowledge":
        api(analyst).post(f"/api/v1/alerts/{message}/acknowledgement/")
    elif answer:
        assert decide(analyst, answer, message, category="water").status_code == 200
    assert decide(analyst, "move", message, target="abuse").status_code == 200
    assert len(texts(cleared)) == 1
    panel = pages(cleared).get(f"/messages/{message}/context/").text
    assert "Acknowledge the alert" in panel and "Acknowledged by" not in panel


@pytest.mark.parametrize("by_verdict", [False, True])
def test_an_answer_by_cleared_staff_outlasts_a_restriction(
    by_verdict, abuse, duty, receive, texts, api, decide
):
    first, second = duty(cleared=[abuse]), duty(level=2, cleared=[abuse])
    (message,) = receive(PLEA)
    texts(first)
    if by_verdict:
        decide(first, "yes", message, category="abuse")
    else:
        api(first).post(f"/api/v1/alerts/{message}/acknowledgement/")
        restrict(abuse, [message], Cause.KEYWORD)
    assert (len(texts(first)), texts(second)) == (1, [])


def test_an_alert_is_raised_again_when_whoever_took_it_loses_clearance(abuse, duty, receive, texts, api):
    first, second = duty(cleared=[abuse]), duty(cleared=[abuse])
    (message,) = receive(REPORT)
    texts(first)
    api(first).post(f"/api/v1/alerts/{message}/acknowledgement/")
    set_access(None, first, [], is_limited=False)
    assert (len(texts(first)), len(texts(second))) == (1, 2)


@pytest.mark.parametrize(("cause", "alerts"), [(Cause.KEYWORD, 0), (Cause.PERSON, 1)])
def test_an_old_message_alerts_when_a_person_hides_it_but_not_when_a_rule_does(
    cause, alerts, abuse, duty, receive, texts, wait
):
    (message,) = receive(PLEA)
    wait(3 * 24 * 60)
    cleared = duty(cleared=[abuse])
    restrict(abuse, [message], cause)
    assert len(texts(cleared)) == alerts


def test_a_blocked_senders_report_alerts_cleared_staff_but_their_other_texts_nobody(
    abuse, duty, receive, texts
):
    cleared = duty(cleared=[abuse])
    receive("hello", sender=SENDER)
    Sender.objects.filter(messages__text="hello").update(blocked=True)
    receive(PLEA, sender=SENDER)
    assert texts(cleared) == []
    receive(REPORT, sender=SENDER)
    assert len(texts(cleared)) == 1


def test_a_translation_is_read_like_the_text(abuse, duty, make_user, receive, texts, api, listed, pages):
    cleared = duty(cleared=[abuse])
    (message,) = receive("omwana wange bamusobezzaako")
    api(make_user()).put(f"/api/v1/messages/{message}/translation/", {"text": "my child was raped"})
    assert len(texts(cleared)) == 1
    assert listed(cleared, lane="urgent") == [message]
    assert "sexual violence" in pages(cleared).get(f"/messages/{message}/context/").text


def test_a_translation_neither_lowers_urgency_nor_overrides_a_mark(supervisor, receive, api, decide, listed):
    trapped, marked = receive(PLEA, "tuli bubi")
    decide(supervisor, "not_urgent", marked)
    for message, text in [(trapped, "thank you"), (marked, "we are trapped")]:
        assert (
            api(supervisor).put(f"/api/v1/messages/{message}/translation/", {"text": text}).status_code < 300
        )
    assert listed(supervisor, lane="urgent") == [trapped]


@pytest.mark.parametrize("cause", Cause.values)
def test_any_hold_alerts_cleared_staff_and_then_a_supervisor(
    cause, abuse, duty, off_duty, receive, texts, wait
):
    ordinary, cleared, supervisor = duty(), off_duty(cleared=[abuse]), off_duty(role="supervisor")
    restrict(abuse, receive(PLEA), Cause(cause))
    wait(9)
    assert [len(texts(user)) for user in (ordinary, cleared, supervisor)] == [0, 1, 0]
    wait(2)
    wait(60)
    assert [len(texts(user)) for user in (ordinary, cleared, supervisor)] == [0, 1, 1]


def test_cleared_staff_on_duty_come_before_those_who_are_off(abuse, duty, off_duty, receive, texts, wait):
    resting, working = off_duty(cleared=[abuse]), duty(level=3, cleared=[abuse])
    receive(REPORT)
    assert (len(texts(working)), len(texts(resting))) == (1, 0)
    wait(11)
    assert len(texts(resting)) == 1


def test_a_supervisor_learns_only_whom_to_chase_and_cannot_end_the_alert(
    abuse, duty, receive, texts, wait, api, pages
):
    cleared, supervisor = duty(cleared=[abuse]), duty(role="supervisor")
    receive(REPORT, REPORT)
    wait(11)
    chase, client = supervisor.notifications.get(), api(supervisor)
    assert texts(supervisor) == [
        f"Alert {chase.reference}: a restricted urgent message waits unanswered. Please contact: {cleared}."
    ]
    page = pages(supervisor).get(f"/a/{chase.pk}/").text
    assert f"Please contact: {cleared}." in page and "ids=" not in page and "Kotido" not in page
    (listed,) = client.get("/api/v1/notifications/").json()["results"]
    assert (listed["count"], listed["chase"]) == (1, [str(cleared)])
    receive("OK", f"OK {chase.reference}", sender=supervisor.contact.phone.number)
    assert client.post(f"/api/v1/notifications/{chase.pk}/acknowledgement/").status_code == 204
    assert Alert.objects.open().count() == 2


def test_a_supervisors_ok_to_a_chase_does_not_take_an_earlier_alert(abuse, duty, receive, texts):
    supervisor = duty(role="supervisor")
    for text in (PLEA, REPORT):
        receive(text)
        texts(supervisor)
    receive("OK", sender=supervisor.contact.phone.number)
    assert Alert.objects.open().count() == 2


@pytest.mark.parametrize("is_anyone_cleared", [False, True])
def test_a_supervisor_is_told_at_once_if_nobody_cleared_can_be_reached(
    is_anyone_cleared, abuse, off_duty, make_user, receive, texts
):
    supervisor = off_duty(role="supervisor")
    ending = f"Please contact: {make_user(categories=[abuse])}." if is_anyone_cleared else "clear someone."
    receive(REPORT)
    (text,) = texts(supervisor)
    assert text.endswith(ending)


def test_a_chase_by_email_says_the_same(abuse, make_user, receive, work, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    make_user("supervisor", email="lead@example.org")
    cleared = make_user(categories=[abuse])
    receive(REPORT)
    work("alerts")
    (email,) = mailoutbox
    assert "restricted urgent message" in email.subject and f"Please contact: {cleared}." in email.body


def test_a_supervisor_who_is_barred_from_the_sender_is_not_told(abuse, duty, receive, texts):
    barred, other = duty(role="supervisor"), duty(role="supervisor")
    earlier = Message.objects.get(pk=receive("hello", sender=SENDER)[0])
    Bar.objects.create(user=barred, message=earlier, sender=earlier.sender)
    receive(REPORT, sender=SENDER)
    assert (len(texts(barred)), len(texts(other))) == (0, 1)


@pytest.mark.parametrize("is_answered", [False, True])
def test_a_release_alerts_ordinary_staff_unless_it_was_answered(
    is_answered, abuse, duty, receive, texts, api
):
    cleared, ordinary = duty(cleared=[abuse]), duty(level=2)
    (message,) = receive(REPORT)
    texts(cleared)
    if is_answered:
        api(cleared).post(f"/api/v1/alerts/{message}/acknowledgement/")
    let_out(abuse, message)
    assert (len(texts(cleared)), len(texts(ordinary))) == (1, 0 if is_answered else 1)


def test_a_release_calls_those_from_whom_it_was_hidden_again(abuse, duty, receive, texts, pages):
    supervisor = duty(role="supervisor")
    (message,) = receive(PLEA)
    texts(supervisor)
    restrict(abuse, [message], Cause.PERSON)
    texts(supervisor)
    let_out(abuse, message)
    assert ["restricted" in text for text in texts(supervisor)] == [False, True, False]
    chase = supervisor.notifications.get(chase__isnull=False)
    assert "ids=" not in pages(supervisor).get(f"/a/{chase.pk}/").text


def test_erasing_a_sender_shows_nothing_of_their_hidden_alert(abuse, duty, receive, texts, wait, api, pages):
    cleared, admin = duty(cleared=[abuse]), duty(role="admin")
    receive(REPORT, sender=SENDER)
    wait(11)
    before = api(admin).get("/api/v1/notifications/").json()
    erase_number(admin, SENDER)
    wait(1)
    assert api(admin).get("/api/v1/notifications/").json() == before
    assert cleared.notifications.get().reference not in pages(admin).get("/rota/").text


def test_references_are_in_no_order_so_they_have_no_gaps(duty, receive, texts):
    user = duty()
    for _ in range(12):
        receive(PLEA)
        texts(user)
        receive("ok", sender=user.contact.phone.number)
    references = list(user.notifications.order_by("deliveries").values_list("pk", flat=True))
    assert len(references) == 12 and references != sorted(references)


def test_cleared_staff_hear_of_a_webhook_for_their_category(abuse, water, admin, make_user, api, fake):
    cleared = make_user(categories=[abuse, water])
    for category in (None, "water", "abuse"):
        api(admin).post("/api/v1/webhooks/", {"url": fake.url, "category": category})
    (notice,) = api(cleared).get("/api/v1/access-notices/").json()["results"]
    assert "added a webhook" in notice["text"]


def test_a_shift_ends_with_its_clearance(abuse, duty):
    user = duty(abuse, cleared=[abuse])
    general = rota.add_shift(user, user, None, days=[0])
    set_access(None, user, [], is_limited=False)
    assert list(user.shifts.all()) == [general]


def test_a_shift_is_not_worked_once_its_category_is_restricted(water, duty):
    duty(water)
    Category.objects.update(restricted=True)
    assert not rota.rota().exists()
