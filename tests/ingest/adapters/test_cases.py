"""Runs every gateway's table, `cases/KIND.py`, which holds:

OPTIONS                       what an admin fills in, but for the API's address
request(url, secret, fields)  the request as the gateway makes it, signed if it signs
RECEIVES                      the first is a plain "No water" from NUMBER
ACKNOWLEDGEMENT               the one answer that the gateway does not text to the sender
SENDS                         its answers to a send; the first is a success
check_call(seen, secret)      asserts on our call that sends REPLY to NUMBER
REPORTS, and report(seen, url, secret, status), which makes a delivery report on that call

A gateway that only receives leaves SENDS and REPORTS empty.
"""

from importlib import import_module

import pytest

from ingest.adapters.registry import ADAPTERS, adapter_for
from ingest.gateways import hook_url, rotate_secret, url_to_paste
from ingest.models import Message
from ingest.outbox import queue_text
from ingest.sending import send_due
from tests.ingest.adapters.case_table import NUMBER, REPLY, SHORT_CODE

TABLES = {kind: import_module(f"tests.ingest.adapters.cases.{kind}") for kind in ADAPTERS}


def each(rows):
    return pytest.mark.parametrize(
        ("kind", "case"),
        [
            pytest.param(kind, case, id=f"{kind}: {getattr(case, 'label', None) or case.statuses}")
            for kind, table in TABLES.items()
            for case in getattr(table, rows)
        ],
    )


each_kind = pytest.mark.parametrize("kind", TABLES)


@pytest.fixture
def table(kind):
    return TABLES[kind]


@pytest.fixture
def gateway(connect, kind, table):
    return connect(kind, table.OPTIONS)


@pytest.fixture
def plain_request(gateway, table):
    def make(secret=gateway.secret, fields=table.RECEIVES[0].fields):
        url = url_to_paste(gateway).removesuffix(ADAPTERS[gateway.kind].url_suffix)
        return table.request(url.replace(gateway.secret, secret), secret, fields)

    return make


@pytest.fixture
def reply(hear, fake):
    def send(answer):
        message = hear(receiver=SHORT_CODE)
        outgoing = queue_text(message.sender, REPLY, in_reply_to=message)
        fake.answers.append(answer)
        assert send_due() == 1
        outgoing.refresh_from_db()
        return outgoing

    return send


@each("RECEIVES")
def test_a_request_is_stored_once_or_refused(client, gateway, table, plain_request, case):
    answers = [plain_request(fields=case.fields).send(client) for _ in range(2)]
    assert all(answer.status_code // 100 == case.status // 100 for answer in answers)
    assert answers[0].status_code == case.status
    if case.stored is None:
        assert not Message.objects.exists()
        assert gateway.refusals.exists() == (case.status >= 400)
    else:
        message = Message.objects.get()
        held = {**vars(message), "sender": message.sender and message.sender.number}
        assert {name: held[name] for name in case.stored} == case.stored
    if table.ACKNOWLEDGEMENT and case.status == 200:
        assert {(answer["Content-Type"], answer.content) for answer in answers} == {table.ACKNOWLEDGEMENT}


@each_kind
def test_a_wrong_secret_is_refused_and_shows_nowhere(client, gateway, plain_request, caplog):
    answer = plain_request(secret="almost-the-secret").send(client)
    assert answer.status_code == (401 if gateway.kind == "json" else 403)
    assert not Message.objects.exists()
    assert "secret" in gateway.refusals.get().cause
    shown = caplog.text + answer.content.decode() + str(list(gateway.refusals.values()))
    assert not any(word in shown for word in (gateway.secret, "almost-the-secret", "772123456", "water"))


@pytest.mark.parametrize("kind", [kind for kind, adapter in ADAPTERS.items() if adapter.signing_secret])
def test_one_changed_letter_breaks_the_signature(client, gateway, plain_request):
    request = plain_request()
    request.body = request.body.replace("water", "wafer")
    assert request.send(client).status_code == 403
    assert "signature" in gateway.refusals.get().cause
    assert gateway.secret not in str(adapter_for(gateway).instructions(url_to_paste(gateway)))


@each_kind
def test_each_old_secret_lasts_a_day_unless_it_is_revoked(client, gateway, plain_request, wait, monkeypatch):
    monkeypatch.setattr("ingest.gateways.REMEMBER_SECONDS", 0)

    def working(*secrets):
        return [plain_request(secret).send(client).status_code < 300 for secret in secrets]

    first, second = gateway.secret, rotate_secret(gateway).secret
    wait(hours=1)
    third = rotate_secret(gateway).secret
    assert working(first, second, third) == [True, True, True]
    wait(hours=23, minutes=1)
    assert working(first, second, third) == [False, True, True]
    fourth = rotate_secret(gateway, keep_old=False).secret
    assert working(second, third, fourth) == [False, False, True]


@pytest.mark.parametrize("kind", [kind for kind, adapter in ADAPTERS.items() if adapter.asks_for])
def test_a_reply_is_sent_as_the_gateway_asks(gateway, table, fake, reply, caplog):
    caplog.set_level("INFO")
    reply(table.SENDS[0].answer)
    (seen,) = fake.seen
    table.check_call(seen, gateway.secret)
    assert not caplog.text


def test_a_gateway_that_only_receives_is_given_nothing_to_send(connect, monkeypatch):
    gateway = connect("kannel")
    monkeypatch.setattr(ADAPTERS["kannel"], "asks_for", ())
    assert not adapter_for(gateway).can_send


@each("SENDS")
def test_the_answer_to_a_send_sets_the_state(reply, case):
    outgoing = reply(case.answer)
    assert (outgoing.state, outgoing.sender.opted_out) == (case.state, case.opted_out)
    assert case.reason in outgoing.reason
    assert NUMBER[-9:] not in outgoing.reason


@each("REPORTS")
def test_delivery_reports_set_the_state(client, gateway, table, fake, reply, case):
    outgoing = reply(table.SENDS[0].answer)
    for status in case.statuses:
        assert (
            table.report(fake.seen[0], hook_url(gateway), gateway.secret, status).send(client).status_code
            == 200
        )
    outgoing.refresh_from_db()
    assert (outgoing.state, outgoing.gateway_status) == (case.state, case.statuses[-1])
