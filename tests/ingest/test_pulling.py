import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from ingest import pulling
from ingest.gateways import change_gateway, hook_url
from ingest.models import Message
from ingest.outbox import queue_text
from ingest.pulling import pull_due
from ingest.sending import send_due
from tests.ingest.adapters.case_table import NUMBER, Request
from tests.support.fake_gateway import Answer, FakeGateway


@pytest.fixture
def gateway(connect, wait):
    gateway = connect("rapidpro", {"token": "token"})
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
    assert gateway.pull_state["watermark"] == 0
    assert gateway.refusals.get().cause.startswith("Fetching: ")


def test_an_item_that_makes_no_sense_holds_up_no_other(gateway, fake):
    fake.answers.append(page(listed("a"), 1, listed("b", text=["?"])))
    pull_due()
    assert (Message.objects.get().text, gateway.refusals.count()) == ("a", 2)


def test_the_token_goes_to_no_other_host_and_a_refused_cursor_is_dropped(gateway, fake, wait):
    with FakeGateway() as other:
        fake.answers += [page(listed("a"), next_url=f"{other.url}/x?cursor=2"), Answer(404, {}), page()]
        for _ in range(3):
            pull_due()
            wait(seconds=20)
    assert ([list(seen.form) for seen in fake.seen], other.seen) == ([["after"], ["cursor"], ["after"]], [])


@pytest.mark.parametrize("options", [{"pull": "no"}, {"token": ""}])
def test_nothing_is_fetched_without_a_token_or_against_an_admins_wish(gateway, fake, options):
    change_gateway(gateway, options)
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
        other = connect("rapidpro", {"token": "token"}, name="healthy")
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
