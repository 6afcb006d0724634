import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import OperationalError, connection, transaction
from django.test import Client
from django.utils import timezone

from ingest import group_commit
from ingest.gateways import change_gateway, hook_url
from ingest.intake import Incoming, claim_new, mark_done, store
from ingest.models import Message, Sender
from ingest.signals import messages_stored

MESSAGE = {"id": "7", "sender": "+256772123456", "text": "flood"}


@pytest.fixture
def post(gateway):
    def send(body, secret=gateway.secret):
        headers = {"Authorization": f"Bearer {secret}"}
        return Client().post("/api/v1/messages/", body, "application/json", headers=headers)

    return send


def at_once(function, items):
    def call(item):
        try:
            return function(item)
        finally:
            connection.close()

    with ThreadPoolExecutor(10) as pool:
        return list(pool.map(call, items))


def test_fifty_posts_of_one_message_store_and_announce_one(transactional_db, post):
    announced = []

    def listen(ids, **signal):
        announced.extend(ids)

    messages_stored.connect(listen)
    answers = at_once(post, [MESSAGE] * 50)
    assert sorted(answer.status_code for answer in answers) == [200] * 49 + [201]
    assert {answer.json()["id"] for answer in answers} == set(announced) == {Message.objects.get().pk}
    assert len(announced) == 1


def test_separate_transactions_that_race_store_each_message_and_sender_once(transactional_db, gateway):
    batch = [Incoming("flood", f"077212345{number}", str(number)) for number in range(10)]
    results = at_once(lambda _: store(gateway, batch), range(10))
    assert len({tuple(stored.id for stored in result) for result in results}) == 1
    assert sum(stored.is_new for result in results for stored in result) == 10
    assert Message.objects.count() == Sender.objects.count() == 10


def test_posts_that_share_a_commit_each_get_their_own_answer(transactional_db, gateway, monkeypatch):
    save, sizes, all_waiting = group_commit.save_drafts, [], threading.Event()

    def save_unless_odd(drafts):
        while len(group_commit._posts) < 10 and not all_waiting.wait(0.005):
            pass
        all_waiting.set()
        sizes.append(len(drafts))
        if any(each.row.text == "odd" for each in drafts):
            raise ValueError
        return save(drafts)

    def send(text):
        try:
            return Message.objects.get(pk=group_commit.store_together(gateway, [Incoming(text)])[0].id).text
        except ValueError:
            return "refused"

    monkeypatch.setattr(group_commit, "save_drafts", save_unless_odd)
    assert at_once(send, [*"abcdefghi", "odd"]) == [*"abcdefghi", "refused"]
    assert max(sizes) > 1


@pytest.mark.parametrize("change", [{"id": "8"}, {"text": "fire"}, {"sender": "+256772000000"}])
def test_another_id_text_or_sender_is_another_message(post, change):
    assert post(MESSAGE).json()["id"] != post(MESSAGE | change).json()["id"]


def test_a_post_without_an_id_is_never_a_repeat(post):
    assert post([MESSAGE | {"id": None}] * 2).status_code == 201
    assert Message.objects.count() == 2


def test_the_same_id_from_another_gateway_is_another_message(post, connect):
    assert post(MESSAGE).json()["id"] != post(MESSAGE, connect(name="other").secret).json()["id"]


def test_a_repeat_inside_a_list_is_stored_once(post):
    first, second = post([MESSAGE, MESSAGE | {"sender": "0772123456"}]).json()["results"]
    assert (first["is_new"], second) == (True, {"id": first["id"], "is_new": False})


def test_a_bad_message_stops_no_other_but_the_answer_is_no_success(post):
    answer = post([{"id": "1"}, MESSAGE, 5, MESSAGE | {"text": "\0\ud83d"}])
    assert answer.status_code == 400
    assert answer.json()["detail"] == 'Message 1: "text" is missing. Refused: 2. Stored: 2.'
    assert ["error" in result for result in answer.json()["results"]] == [True, False, True, False]
    assert Message.objects.count() == 2


def test_a_full_list_takes_a_handful_of_queries(post, django_assert_max_num_queries):
    batch = [{"id": number, "sender": f"0772{number:06}", "text": "flood"} for number in range(1000)]
    with django_assert_max_num_queries(12):
        ids = [result["id"] for result in post(batch).json()["results"]]
    assert dict(Message.objects.values_list("pk", "external_id")) == {pk: str(n) for n, pk in enumerate(ids)}
    assert ids == sorted(ids)


def test_our_clock_is_kept_beside_the_gateways(post):
    claimed = (timezone.now() + timedelta(hours=2)).replace(microsecond=0)
    post(MESSAGE | {"sent_at": claimed.isoformat()})
    message = Message.objects.get()
    assert message.sent_at == claimed
    assert message.received_at <= timezone.now()


def test_history_keeps_its_date_and_waits_behind_live_messages(gateway):
    then = datetime(2020, 1, 1, tzinfo=UTC)
    row = Incoming("old", sent_at=then, repeat_key="row 1")
    assert [stored.is_new for stored in store(None, [row, row], "import")] == [True, False]
    store(gateway, [Incoming("live")])
    with transaction.atomic():
        live, old = claim_new(5)
        assert (live.text, old.received_at, old.external_id) == ("live", then, "")
        mark_done([live.pk])
        assert claim_new(1) == [old]


def test_an_endless_text_is_cut_and_marked(hear):
    message = hear("a" * 20_000)
    assert (len(message.text), message.partial) == (10_000, True)


def test_only_an_enabled_json_gateways_secret_may_post(post, gateway, connect, client):
    assert client.post("/api/v1/messages/", MESSAGE, "application/json").status_code == 401
    assert post(MESSAGE, connect("kannel").secret).status_code == 401
    assert (
        client.get("/api/v1/messages/", headers={"Authorization": f"Bearer {gateway.secret}"}).status_code
        == 401
    )
    change_gateway(gateway, enabled=False)
    assert post(MESSAGE).status_code == 403
    assert not Message.objects.exists()


def test_a_database_fault_is_a_503_that_nobody_would_text(post, connect, client, monkeypatch):
    def fail(drafts):
        raise OperationalError

    monkeypatch.setattr(group_commit, "save_drafts", fail)
    ours, kannels = post(MESSAGE), client.get(hook_url(connect("kannel")), {"b": "flood"})
    assert (ours.status_code, ours["Retry-After"]) == (503, "5")
    assert (kannels.status_code, kannels.content) == (503, b"")


def test_an_unknown_gateway_looks_like_a_wrong_secret(client, db):
    answer = client.get("/hooks/999/secret/")
    assert (answer.status_code, answer.content) == (403, b"")
