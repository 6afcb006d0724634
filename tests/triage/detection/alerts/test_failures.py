import pytest

from ingest.gateways import add_gateway, change_gateway
from ingest.sending import send_due
from tests.support.fake_gateway import Answer, FakeGateway

PLEA = "we are trapped in Kotido"
BANNER = "its alert did not get through"


@pytest.fixture
def send(work, wait):
    def run(rounds=3):
        for _ in range(rounds):
            wait(5 / 60)
            send_due()
        work("alerts")

    return run


def test_a_refused_text_calls_the_next_person_at_once(duty, fake, receive, texts, send, pages):
    first, second, third = (duty(level=level) for level in (1, 2, 3))
    fake.answers.append(Answer(400))
    receive(PLEA)
    send()
    assert [len(texts(user)) for user in (first, second, third)] == [1, 1, 0]
    assert BANNER not in pages(first).get("/my-alerts/").text


def test_a_refused_text_goes_by_another_gateway_first(duty, fake, receive, texts, send):
    first, second = duty(), duty(level=2)
    fake.answers.append(Answer(400))
    with FakeGateway() as spare:
        add_gateway("spare", options={"send_url": spare.url})
        receive(PLEA)
        send()
    assert ([seen.json["text"] for seen in spare.seen], texts(second)) == (texts(first)[:1], [])


def test_nobody_else_is_called_early_while_one_channel_works(
    duty, fake, receive, texts, send, settings, mailoutbox
):
    settings.EMAIL_ENABLED = True
    duty(email="duty@example.org")
    second = duty(level=2)
    fake.answers.append(Answer(400))
    receive(PLEA)
    send()
    assert (len(mailoutbox), texts(second)) == (1, [])


@pytest.mark.parametrize("trouble", ["down", "budget"])
def test_a_stuck_gateway_passes_the_alert_to_someone_with_email(
    trouble, duty, line, fake, receive, send, settings, mailoutbox
):
    settings.EMAIL_ENABLED = True
    duty()
    duty(level=2, email="second@example.org")
    if trouble == "down":
        fake.answer = lambda seen: Answer(503)
    else:
        change_gateway(line, alert_budget=0)
    receive(PLEA)
    send(4)
    assert [email.to for email in mailoutbox] == [["second@example.org"]]


def test_those_who_can_act_are_told_of_a_failed_restricted_alert(
    abuse, duty, make_user, fake, receive, texts, send, pages, api
):
    cleared, supervisor, admin = duty(cleared=[abuse]), duty(role="supervisor"), make_user("admin")
    fake.answers.append(Answer(400))
    (message,) = receive("she was raped")
    send()
    assert f"Please contact: {cleared}." in texts(supervisor)[0]
    page = pages(cleared).get("/my-alerts/").text
    assert BANNER in page and f"?ids={message}" in page
    page = pages(admin).get("/rota/").text
    assert BANNER not in page and "not getting through" not in page
    api(cleared).post(f"/api/v1/alerts/{message}/acknowledgement/")
    assert BANNER not in pages(cleared).get("/my-alerts/").text


def test_the_admins_banner_leads_to_the_failure_however_many_alerts_came_since(
    duty, admin, fake, receive, send, pages, decide
):
    user = duty()
    fake.answers.append(Answer(400))
    for _ in range(21):
        (message,) = receive(PLEA)
        send(1)
        decide(user, "dismiss", message)
    page = pages(admin).get("/rota/").text
    assert "not getting through" in page and "HTTP 400" in page
