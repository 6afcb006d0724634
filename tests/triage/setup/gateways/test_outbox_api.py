from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.gateways import change_gateway
from ingest.models import Message, Outgoing, Sender
from ingest.outbox import queue_text
from ingest.senders import sender_for


@pytest.fixture
def reply(receive, line):
    def queue(author, to="No water", text="We are coming", **options):
        message = Message.objects.get(pk=receive(to)[0])
        return queue_text(message.sender, text, in_reply_to=message, author_id=author.pk, **options)

    return queue


def texts(client, **query):
    return [item["text"] for item in client.get("/api/v1/outbox/", query).json()["results"]]


def test_staff_see_their_own_texts_and_supervisors_all_with_numbers_masked(api, make_user, reply):
    analyst = make_user()
    reply(analyst, text="mine")
    reply(make_user(), text="Call 0772123456")
    assert texts(api(analyst)) == ["mine"]
    assert texts(api(make_user("supervisor"))) == ["Call ••••••••••", "mine"]
    assert api(make_user("viewer")).get("/api/v1/outbox/").status_code == 403


def test_a_reply_to_a_restricted_message_leaves_no_trace(api, pages, make_user, make_category, reply):
    cleared = make_user(categories=[make_category("Violence", "beaten", restricted=True)])
    outgoing, admin = reply(cleared, to="I was beaten"), make_user("admin")
    Sender.objects.update(pseudonym="FACADE0B")  # A random one may be on the page by chance, as a year is.
    assert texts(api(cleared)) == ["We are coming"]
    assert texts(api(admin)) == []
    assert not any(api(admin).get("/api/v1/outbox/counts/").json()["counts"].values())
    assert "FACADE0B" not in pages(admin).get("/outbox/").text
    assert api(admin).post(f"/api/v1/outbox/{outgoing.pk}/resend/").status_code == 404
    assert api(admin).post("/api/v1/outbox/cancellations/", {"all": True}).json() == {"changed": 0}


def test_an_alert_is_out_of_reach_and_anothers_bulk_text_shows_only_its_state(api, make_user, reply):
    supervisor, number = make_user("supervisor"), sender_for("+256772000000")
    queue_text(number, "1 urgent message", "alert")
    queue_text(number, "Meeting on Friday", "bulk")
    (bulk,) = api(supervisor).get("/api/v1/outbox/").json()["results"]
    assert (bulk["purpose"], bulk["text"], bulk["recipient"]) == ("bulk", None, None)
    assert api(supervisor).post("/api/v1/outbox/cancellations/", {"all": True}).json() == {"changed": 1}
    assert Outgoing.objects.get(state="queued").is_alert


def test_the_author_of_an_expired_text_is_told_until_they_act(api, pages, make_user, reply, work):
    author = make_user()
    first, second = (reply(author, expires_at=timezone.now() - timedelta(days=3)) for _ in range(2))
    work("gateways")
    assert "2 texts of yours may not have arrived" in pages(author).get("/outbox/").text
    assert "may not have arrived" not in pages(make_user("supervisor")).get("/outbox/").text
    api(author).post(f"/api/v1/outbox/{first.pk}/resend/")
    api(author).post("/api/v1/outbox/dismissals/", {"id": second.pk})
    work("gateways")
    assert list(Outgoing.objects.order_by("pk").values_list("state", flat=True)) == ["sent", "expired"]
    assert "may not have arrived" not in pages(author).get("/outbox/").text


def test_new_texts_do_not_shift_the_pages(api, make_user, reply):
    author = make_user()
    for text in "abc":
        reply(author, text=text)
    first = api(author).get("/api/v1/outbox/", {"limit": 2}).json()
    reply(author, text="d")
    second = api(author).get(first["next"]).json()
    assert ([item["text"] for item in first["results"] + second["results"]], second["next"]) == (
        [*"cba"],
        None,
    )


def test_a_text_held_up_by_the_cap_says_so(pages, make_user, reply, work):
    author = make_user("supervisor")
    change_gateway(reply(author).gateway, daily_cap=1)
    reply(author)
    work("gateways")
    page = pages(author).get("/outbox/?state=queued").text
    assert "has reached today&#x27;s limit" in page
    assert "Its daily cap is spent" in page
