import pytest

from ingest.intake import Incoming, store
from ingest.models import Message, Outgoing
from triage.categories.access.restrictions import restrict
from triage.categories.catalogue import set_parents
from triage.categories.models import Cause, State
from triage.desk.inbox.undo import undo
from triage.detection.alerts.models import Alert, Notification

PLEA = "we are trapped in Kotido, call 0772555123"


def test_an_urgent_message_sends_one_text_with_a_link_and_nothing_of_the_message(
    duty, receive, texts, settings
):
    user = duty()
    receive(PLEA, "thank you for the seeds")
    texts(user)
    pk = Notification.objects.get().pk
    assert texts(user) == [
        f"Alert A{pk}: 1 urgent message waits. {settings.PUBLIC_URL}/a/{pk}/ Reply OK A{pk} if you take it."
    ]
    assert Outgoing.objects.values_list("purpose", "priority", "segments").get() == ("alert", 0, 1)


def test_a_message_posted_fifty_times_alerts_once(duty, line, texts):
    user = duty()
    for _ in range(50):
        store(line, [Incoming(PLEA, "+256772000001", "7")])
    assert len(texts(user)) == 1


def test_imported_history_alerts_nobody_even_when_marked(duty, texts, decide, make_user):
    user = duty()
    (stored,) = store(None, [Incoming(PLEA)], source=Message.Source.IMPORT)
    assert texts(user) == []
    decide(make_user(), "urgent", stored.id)
    assert texts(user) == []


def test_the_person_on_duty_for_the_category_is_called(duty, make_category, receive, texts):
    water, health = duty(make_category("Water", "borehole")), duty(make_category("Health", "clinic"))
    receive("a man is trapped in the borehole")
    assert (len(texts(water)), len(texts(health))) == (1, 0)


def test_a_message_of_no_category_goes_to_anyone_on_duty(duty, make_category, receive, texts):
    user = duty(make_category("Water", "borehole"))
    receive(PLEA)
    assert len(texts(user)) == 1


def test_a_restricted_message_never_alerts_uncleared_staff(duty, make_category, receive, texts, wait, api):
    abuse = make_category("Abuse", "raped", restricted=True)
    uncleared, cleared = duty(role="supervisor"), duty(level=2, cleared=[abuse])
    (message,) = receive("she was raped")
    assert len(texts(cleared)) == 1
    wait(9)
    assert texts(uncleared) == []
    client, pk = api(uncleared), Notification.objects.get().pk
    assert client.get("/api/v1/alerts/").json()["results"] == []
    assert client.get("/api/v1/notifications/").json()["results"] == []
    assert client.post(f"/api/v1/notifications/{pk}/acknowledgement/").status_code == 404
    assert client.post(f"/api/v1/alerts/{message}/acknowledgement/").status_code == 404


def test_an_unanswered_alert_climbs_the_levels_and_calls_each_once(duty, receive, texts, wait):
    people = [duty(level=level) for level in (1, 2, 3)]
    receive(PLEA)
    for minutes, expected in [(9, [1, 0, 0]), (2, [1, 1, 0]), (11, [1, 1, 1]), (60, [1, 1, 1])]:
        wait(minutes)
        assert [len(texts(user)) for user in people] == expected


@pytest.mark.parametrize("reply", ["OK A{}", "ok {}", "a{}", "Ok!", "{} ok"])
def test_a_reply_acknowledges_and_is_no_report(reply, duty, receive, texts, wait):
    first, second = duty(), duty(level=2)
    receive(PLEA)
    texts(first)
    (answer,) = receive(reply.format(Notification.objects.get().pk), sender=first.contact.phone.number)
    wait(11)
    assert (Alert.objects.get().acknowledged_by, texts(second)) == (first, [])
    assert Message.objects.get(pk=answer).entry.state == State.DISMISSED


def test_other_texts_are_reports_and_acknowledge_nothing(duty, receive, texts):
    first, second = duty(), duty(level=2)
    receive(PLEA)
    texts(first)
    reply = f"OK A{Notification.objects.get().pk}"
    receive(reply)
    receive(reply, sender=second.contact.phone.number)
    receive("ok but the road is closed", sender=first.contact.phone.number)
    assert Alert.objects.get().acknowledged_at is None
    assert not Message.objects.exclude(entry__state=State.OPEN).exists()


def test_opening_the_link_acknowledges_nothing_but_its_button_does(duty, receive, texts, pages, api, client):
    first, second = duty(), duty()
    (message,) = receive(PLEA)
    texts(first)
    pk = first.notifications.get().pk
    assert client.get(f"/a/{pk}/").status_code == 302
    assert "Acknowledge and read" in pages(first).get(f"/a/{pk}/").text
    assert Alert.objects.get().acknowledged_at is None
    api(first).post(f"/api/v1/notifications/{pk}/acknowledgement/")
    assert (
        api(second).post(f"/api/v1/alerts/{message}/acknowledgement/").json()["acknowledged_by"]
        == first.username
    )


@pytest.mark.parametrize("action", ["not_urgent", "dismiss", "yes"])
def test_dealing_with_the_message_ends_its_alert(action, duty, make_category, receive, texts, wait, decide):
    first, second = duty(), duty(level=2)
    make_category("Rescue", "trapped")
    (message,) = receive(PLEA)
    texts(first)
    assert decide(first, action, message, category="rescue").status_code == 200
    wait(11)
    assert texts(second) == []


def test_a_mark_alerts_colleagues_but_not_its_author(duty, receive, texts, decide):
    marker, colleague = duty(), duty()
    (message,) = receive("locusts have come")
    decide(marker, "urgent", message)
    decide(marker, "urgent", message)
    assert (len(texts(marker)), len(texts(colleague))) == (0, 1)


def test_a_flood_becomes_a_handful_of_summaries_that_miss_nothing(duty, receive, texts, wait):
    user = duty()
    for _ in range(12):
        receive(*[PLEA] * 50)
        wait(5 / 60)
    assert len(texts(user)) <= 4
    wait(5)
    assert len(texts(user)) <= 5
    assert sum(user.notifications.values_list("count", flat=True)) == 600


def test_someone_who_answers_gets_the_next_alert_at_once(duty, receive, texts):
    user = duty()
    for count in range(1, 6):
        receive(PLEA)
        assert len(texts(user)) == count
        receive("ok", sender=user.contact.phone.number)


def test_a_summary_leaves_out_what_was_restricted_while_it_waited(duty, make_category, receive, texts, wait):
    user = duty()
    for _ in range(4):
        (message,) = receive(PLEA)
        texts(user)
    restrict(make_category("Abuse", restricted=True), [message], Cause.PERSON)
    wait(2)
    assert len(texts(user)) == 3


def test_whoever_comes_on_duty_hears_of_what_is_still_open(duty, receive, texts, wait):
    receive(PLEA, PLEA)
    wait(30)
    (text,) = texts(duty())
    assert "2 urgent messages wait" in text


@pytest.mark.parametrize("absence", ["left", "opted out"])
def test_someone_who_cannot_answer_is_passed_over_at_once(absence, duty, receive, texts):
    first, second = duty(), duty(level=2)
    first.is_active, first.contact.phone.opted_out = absence != "left", absence == "opted out"
    first.save()
    first.contact.phone.save()
    receive(PLEA)
    assert (len(texts(first)), len(texts(second))) == (0, 1)


@pytest.mark.parametrize("action", ["not_urgent", "dismiss", "spam", "yes"])
def test_ending_an_alert_in_the_inbox_answers_it_everywhere(
    action, duty, water, receive, texts, decide, api, pages
):
    user = duty()
    for _ in range(3):
        (message,) = receive(PLEA)
        texts(user)
        assert decide(user, action, message, category="water").status_code == 200
    alerts = api(user).get("/api/v1/alerts/").json()["results"]
    assert [(each["state"], each["acknowledged_by"]) for each in alerts] == [("answered", str(user))] * 3
    notifications = api(user).get("/api/v1/notifications/").json()["results"]
    assert [each["acknowledged"] for each in notifications] == [True] * 3
    assert f"Acknowledged by {user}" in pages(user).get(f"/a/{notifications[0]['id']}/").text
    (fourth,) = receive(PLEA)
    assert len(texts(user)) == 4
    receive("OK", sender=user.contact.phone.number)
    assert Alert.objects.get(acknowledged_by=user).pk == fourth


def test_a_bare_ok_passes_over_what_was_accepted(duty, water, receive, texts, decide):
    user, messages = duty(), []
    for _ in range(2):
        messages += receive(PLEA)
        texts(user)
    decide(user, "yes", messages[1], category="water")
    receive("OK", sender=user.contact.phone.number)
    assert Alert.objects.get(acknowledged_by=user).pk == messages[0]


@pytest.mark.parametrize("action", ["not_urgent", "dismiss", "yes"])
def test_an_undone_answer_lets_the_alert_go_on(action, duty, water, receive, texts, wait, decide):
    first, second = duty(), duty(level=2)
    (message,) = receive(PLEA)
    texts(first)
    decide(first, action, message, category="water", key="slip")
    wait(11)
    undo(first, "slip")
    assert len(texts(second)) == 1


def test_an_alert_lapses_and_a_mark_raises_it_again(duty, supervisor, receive, texts, wait, decide, api):
    user = duty()
    (message,) = receive(PLEA)
    wait(25 * 60)
    assert api(user).get("/api/v1/alerts/").json()["results"][0]["state"] == "lapsed"
    decide(supervisor, "urgent", message)
    assert len(texts(user)) == 2


def test_a_clock_that_is_set_back_delays_no_call_and_loses_no_reply(duty, receive, texts, wait):
    first, second = duty(), duty(level=2)
    receive(PLEA)
    wait(-180)
    assert len(texts(second)) == 1
    receive("OK", sender=first.contact.phone.number)
    assert Alert.objects.get().acknowledged_by == first


def test_a_shift_for_a_parent_covers_the_categories_under_it(duty, texts, receive, make_category):
    food, water, salty = make_category("food"), make_category("water"), make_category("salty", "salty")
    set_parents(None, {salty: water})
    other, theirs = duty(food), duty(water, level=2)
    receive("a man is trapped in the salty well")
    assert (len(texts(theirs)), texts(other)) == (1, [])
