import base64
import hashlib
import hmac
import json

import pytest

from tests.support.fake_gateway import Answer
from triage.detection.alerts.models import Delivery

PLEA = "we are trapped in Kotido, call 0772555123"


@pytest.fixture
def receiver(fake):
    fake.url += "/private"
    return fake


@pytest.fixture
def admin(make_user, api):
    return api(make_user("admin"))


def test_a_webhook_is_signed_and_carries_nothing_of_the_message(receiver, admin, receive, wait):
    secret = admin.post("/api/v1/webhooks/", {"url": receiver.url}).json()["secret"]
    (message,) = receive(PLEA)
    wait(60)
    ((headers, body),) = ((post.headers, post.body) for post in receiver.seen)
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.new(base64.b64decode(secret.removeprefix("whsec_")), signed, hashlib.sha256).digest()
    assert headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()
    assert json.loads(body)["data"]["messages"] == [message]
    assert b"Kotido" not in body and b"772555123" not in body
    listed = admin.get("/api/v1/webhooks/").text
    assert secret not in listed and "private" not in listed


@pytest.mark.parametrize("status", [500, 307])
def test_a_failed_post_is_tried_again_under_the_same_id(status, receiver, admin, receive, wait, work):
    admin.post("/api/v1/webhooks/", {"url": receiver.url})
    receiver.answers.append(Answer(status, headers={"location": "/elsewhere"}))
    receive(PLEA)
    work("alerts")
    wait(1)
    wait(60)
    first, second = (post.headers["webhook-id"] for post in receiver.seen)
    assert (first, Delivery.objects.get().state) == (second, "sent")


def test_a_webhook_that_keeps_failing_is_given_up_and_the_admin_is_told(
    receiver, admin, receive, wait, pages, make_user
):
    admin.post("/api/v1/webhooks/", {"url": receiver.url})
    receiver.answers.extend([Answer(500)] * 10)
    receive(PLEA)
    for minutes in (1, 2, 6, 16, 31, 31):
        wait(minutes)
    assert (len(receiver.seen), Delivery.objects.get().state) == (6, "failed")
    page = pages(make_user("admin")).get("/rota/").text
    assert "not getting through" in page and "answered 500" in page


@pytest.mark.parametrize(("category", "posts"), [(None, 0), ("health", 0), ("abuse", 1)])
def test_only_its_own_webhook_hears_of_a_restricted_message(
    category, posts, receiver, admin, make_category, receive, work
):
    make_category("Abuse", "raped", restricted=True)
    make_category("Health", "clinic")
    admin.post("/api/v1/webhooks/", {"url": receiver.url, "category": category})
    receive("she was raped near the clinic")
    work("alerts")
    assert len(receiver.seen) == posts


def test_a_webhook_must_be_a_web_address(admin):
    assert admin.post("/api/v1/webhooks/", {"url": "not an address"}).status_code == 400


def test_an_email_carries_the_link_alone(duty, receive, work, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    user = duty(email="duty@example.org")
    receive(PLEA)
    work("alerts")
    (email,) = mailoutbox
    assert email.to == [user.email] and user.notifications.get().link in email.body
    assert "Kotido" not in email.subject + email.body


def test_a_test_takes_the_real_path_or_says_why_it_cannot(duty, make_user, api, texts):
    user, unreachable = duty(), make_user()
    assert api(user).post(f"/api/v1/responders/{user.pk}/test/").status_code == 200
    assert "this is a test" in texts(user)[0]
    assert "No phone number" in api(unreachable).post(f"/api/v1/responders/{unreachable.pk}/test/").text
