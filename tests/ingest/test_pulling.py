import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from ingest import pulling
from ingest.gateways import change_gateway, hook_url
from ingest.models import Message
from ingest.outbox import queue_text
from ingest.payloads import read_time
from ingest.pulling import pull_due
from ingest.sending import send_due
from tests.ingest.adapters.case_table import NUMBER, Request
from tests.support.fake_gateway import Answer, FakeGateway


@pytest.fixture
def gateway(connect, wait):
    gateway = connect("rapidpro", {"token": "token", "pull": "yes"})
    wait(hours=1)
    return gateway


def listed(uuid, minutes_ago=0, **fields):
    created_on = (timezone.now() - timedelta(minutes=minutes_ago)).isoformat()
    message = {
        "uuid": uuid,
        "text": uuid,
        "urn": f"tel:{NUMBER}",
        "direction": "in",
        "created_on": created_on,
    }
    return message | {"contact": {"uuid": "c1"}, **fields}


def page(*results, next_url=None):
    return Answer(200, {"next": next_url, "results": results})


def test_every_page_is_read_before_the_watermark_moves_and_windows_overlap(gateway, fake, wait):
    newest, other_host = listed("c", 1), fake.url.replace("127.0.0.1", "localhost")
    fake.answers += [
        page(newest, listed("sent by a flow", 2, direction="out"), next_url=f"{other_host}/x?cursor=2"),
        Answer(429, headers={"Retry-After": "120"}),
        page(listed("a", 30)),
        page(newest, listed("late", 5)),
    ]
    for seconds, pulls in ((0, 1), (0, 1), (100, 0), (30, 1), (0, 0), (30, 1)):
        wait(seconds=seconds)
        assert pull_due() == pulls
    assert sorted(Message.objects.values_list("text", flat=True)) == ["a", "c", "late"]
    first, *following, last = [seen.form for seen in fake.seen]
    assert read_time(first["after"]) == gateway.created_at
    assert following == [{"cursor": "2"}] * 2
    assert read_time(last["after"]) == read_time(newest["created_on"]) - timedelta(minutes=10)
    assert {(seen.headers["Host"], seen.path) for seen in fake.seen} == {
        (fake.url[7:], "/api/v2/messages.json")
    }


def test_a_message_that_comes_both_ways_is_stored_once(gateway, fake, client):
    Request.json(hook_url(gateway), listed("a")).send(client)
    fake.answers.append(page(listed("a")))
    pull_due()
    assert Message.objects.count() == 1


def test_an_anonymous_contact_is_answered_by_its_id(gateway, fake):
    fake.answers.append(page(listed("a", urn=None)))
    pull_due()
    queue_text(Message.objects.get().sender, "Thank you")
    send_due()
    assert fake.seen[-1].json == {"contacts": ["c1"], "text": "Thank you"}


def test_our_texts_take_their_state_from_the_listing(gateway, fake, hear):
    ours = queue_text(hear().sender, "Thank you")
    send_due()
    out = {"direction": "out", "text": "Thank you"}
    to_another = listed("m2", **out, status="failed", urn="tel:+256772000000")
    fake.answers.append(page(listed("m1", **out, status="delivered"), to_another))
    pull_due()
    ours.refresh_from_db()
    assert ours.state == "delivered"


@pytest.mark.parametrize("answer", [Answer(403), Answer(200, "<html>"), Answer(200, {"results": [1]})])
def test_a_failure_is_shown_and_loses_no_place(gateway, fake, answer):
    fake.answers.append(answer)
    pull_due()
    gateway.refresh_from_db()
    assert gateway.pull_state == {}
    assert gateway.refusals.get().cause.startswith("Fetching: ")


def test_nothing_is_fetched_unless_an_admin_asks(gateway, fake):
    change_gateway(gateway, {"pull": ""})
    assert (pull_due(), fake.seen) == (0, [])


def test_a_gateway_that_hangs_holds_up_no_other(gateway, connect, fake):
    """The first gateway answers only when the second has been asked for its third page."""
    all_asked, freed = threading.Event(), []

    def three_pages(seen):
        if len(healthy.seen) < 3:
            return page(listed(f"m{len(healthy.seen)}"), next_url="/?cursor=next")
        all_asked.set()
        return page()

    with FakeGateway() as healthy:
        fake.answer = lambda seen: freed.append(all_asked.wait(10)) or page(listed("slow"))
        healthy.answer = three_pages
        other = connect("rapidpro", {"token": "token", "pull": "yes"}, name="healthy")
        change_gateway(other, {"api_url": healthy.url})
        assert pull_due() == 4
    assert freed == [True]
    assert sorted(Message.objects.values_list("text", flat=True)) == ["m1", "m2", "slow"]


def test_an_answer_that_never_ends_is_given_up(gateway, fake, monkeypatch):
    monkeypatch.setattr(pulling, "MAX_CALL_SECONDS", 0)
    given_up = threading.Event()
    fake.answer = lambda seen: given_up.wait(10) and page()
    pull_due()
    given_up.set()
    assert gateway.refusals.get().cause == "Fetching: The gateway did not answer."


@pytest.mark.parametrize("answer", [None, page(), Answer(429, headers={"Retry-After": "3600"})])
def test_no_wait_outlasts_a_clock_that_is_set_back(gateway, fake, wait, answer):
    if answer:
        fake.answers.append(answer)
        pull_due()
    wait(hours=-3)
    fake.answers.append(page(listed("a")))
    assert (pull_due(), pull_due(), Message.objects.count()) == (1, 0, 1)
