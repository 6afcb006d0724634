import socket
import threading
from datetime import timedelta
from email.utils import format_datetime

import httpx
import pytest
from django.utils import timezone

from ingest import calls, sending
from ingest.gateways import change_gateway, hook_url
from ingest.models import Outgoing, Receipt
from ingest.outbox import cancel, queue_text, resend
from ingest.receipts import forget_orphans
from ingest.senders import sender_for
from ingest.sending import send_due
from lexicons.errors import InputError
from tests.ingest.adapters.case_table import Request
from tests.ingest.adapters.cases import africastalking, android, twilio, vonage
from tests.support.fake_gateway import HANG_UP, Answer, FakeGateway

pytestmark = pytest.mark.usefixtures("stopped_clock")


@pytest.fixture
def queue(gateway):
    def add(text="Water truck comes today at 3", purpose="reply", through=gateway):
        sender = sender_for(f"+256772{Outgoing.objects.count():06}")
        return queue_text(sender, text, purpose, gateway=through)

    return add


@pytest.fixture
def run_for(wait):
    def run(minutes=0):
        for minute in range(minutes + 1):
            wait(minutes=minute > 0, seconds=1)
            while send_due():
                pass

    return run


def state_of(outgoing):
    outgoing.refresh_from_db()
    return outgoing.state


def test_a_dropped_connection_is_one_sms_until_a_person_says_otherwise(queue, fake, run_for):
    fake.answers.append(Answer(HANG_UP))
    outgoing = queue()
    run_for(minutes=10)
    assert (state_of(outgoing), outgoing.needs_attention, len(fake.seen)) == ("unknown", True, 1)
    resend(outgoing)
    with pytest.raises(InputError):
        resend(outgoing)
    run_for()
    assert (state_of(outgoing), outgoing.needs_attention, len(fake.seen)) == ("sent", False, 2)


def test_a_time_out_is_unknown_until_a_report_settles_it(queue, gateway, client, monkeypatch):
    monkeypatch.setattr(calls, "TIMEOUT", httpx.Timeout(5, read=0.05))
    with socket.create_server(("127.0.0.1", 0)) as mute:
        change_gateway(gateway, {"send_url": f"http://127.0.0.1:{mute.getsockname()[1]}"})
        outgoing = queue()
        send_due()
    assert state_of(outgoing) == "unknown"
    Request.json(f"{hook_url(gateway)}?ref={outgoing.reference}", {"status": "delivered"}).send(client)
    assert (state_of(outgoing), outgoing.needs_attention) == ("delivered", False)


def test_a_gateway_that_deduplicates_is_given_the_same_id_again(queue, connect, fake, run_for):
    fake.answers += [Answer(HANG_UP), Answer(409)]
    outgoing = queue(through=connect("android", android.OPTIONS))
    run_for(minutes=1)
    assert state_of(outgoing) == "sent"
    assert [seen.json["id"] for seen in fake.seen] == [outgoing.reference] * 2


def test_a_text_that_may_have_gone_is_never_called_expired(queue, gateway, fake, wait):
    change_gateway(gateway, {"deduplicates": "yes"})
    fake.answers.append(Answer(HANG_UP))
    outgoing = queue()
    send_due()
    wait(days=2)
    send_due()
    assert state_of(outgoing) == "unknown"


def test_a_worker_that_dies_while_sending_leaves_the_text_unknown(queue, fake, run_for, monkeypatch):
    outgoing = queue()
    with monkeypatch.context() as dying:
        dying.setattr(sending, "_record", lambda *outcomes: None)
        send_due()
    run_for(minutes=2)
    assert (state_of(outgoing), len(fake.seen)) == ("unknown", 1)


def test_mondays_text_expires_when_the_gateway_is_back_on_friday(queue, gateway, fake, run_for, wait):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        change_gateway(gateway, {"send_url": f"http://127.0.0.1:{closed.getsockname()[1]}"})
        outgoing = queue()
        run_for(minutes=2)
    assert (state_of(outgoing), outgoing.attempts) == ("queued", 3)
    assert gateway.refusals.get().cause == "Sending: The gateway could not be reached."
    wait(days=4)
    change_gateway(gateway, {"send_url": fake.url})
    run_for()
    assert (state_of(outgoing), outgoing.needs_attention, fake.seen) == ("expired", True, [])


def test_waits_double_and_a_troubled_gateway_gets_one_text_at_a_time(queue, gateway, fake, wait):
    fake.answers += [Answer(503)] * 9
    for _ in range(3):
        queue()
    assert send_due() == 3
    for seconds in (2, 4, 8, 16):
        wait(seconds=seconds - 1.5)
        assert send_due() == 0
        wait(seconds=1.5)
        assert send_due() == 1
    gateway.refresh_from_db()
    assert gateway.spent == 0


@pytest.mark.parametrize("refusal", [403, 500])
def test_texts_to_one_person_that_always_fail_never_pause_the_gateway(queue, gateway, fake, wait, refusal):
    fake.answer = lambda seen: Answer(refusal if seen.json["text"] == "barred" else 200)
    barred = queue("barred", "alert").sender
    for _ in range(4):
        queue_text(barred, "barred", gateway=gateway)
        while send_due():
            gateway.refresh_from_db()
            assert gateway.paused_until <= timezone.now()
            wait(seconds=1)
    other = queue()
    assert (send_due(), state_of(other)) == (1, "sent")


def test_a_failure_beside_a_success_pauses_nothing_but_failures_for_two_people_do(queue, fake, wait):
    fake.answer = lambda seen: Answer(200 if seen.json["text"] == "good" else 500)
    for texts, sent in ((["bad", "good"], 2), (["bad"], 1), (["bad"], 1), (["good"], 0)):
        for text in texts:
            queue(text)
        assert send_due() == sent


def test_saving_the_settings_ends_the_wait(queue, gateway, fake):
    fake.answers.append(Answer(401))
    queue()
    assert (send_due(), send_due()) == (1, 0)
    change_gateway(gateway, {"token": "right"})
    assert send_due() == 1


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_the_whole_gateway(queue, fake, run_for, as_date):
    when = format_datetime(timezone.now() + timedelta(seconds=330), usegmt=True) if as_date else "330"
    fake.answers.append(Answer(429, headers={"Retry-After": when}))
    first = queue()
    send_due()
    second = queue()
    run_for(minutes=4)
    assert len(fake.seen) == 1
    run_for(minutes=2)
    assert state_of(first) == state_of(second) == "sent"


def test_the_rate_counts_segments(queue, gateway, fake, run_for):
    change_gateway(gateway, per_minute=1)
    for _ in range(4):
        queue("a" * 200)
    run_for(minutes=5)
    assert len(fake.seen) == 3


def test_the_daily_cap_stops_a_loop_but_no_alert(queue, gateway, fake, run_for, wait):
    change_gateway(gateway, daily_cap=3, alert_budget=2)
    for purpose in ("bulk", "bulk", "automatic", "reply", "alert", "alert", "alert"):
        queue(purpose, purpose)
    run_for()
    assert sorted(seen.json["text"] for seen in fake.seen) == ["alert", "alert", "automatic", "bulk", "reply"]
    wait(days=1)
    Outgoing.objects.update(expires_at=timezone.now() + timedelta(hours=1))
    run_for()
    assert len(fake.seen) == 7


def test_alerts_go_first_then_replies(queue, gateway, fake, run_for):
    change_gateway(gateway, per_minute=1)
    for purpose in ("bulk", "automatic", "reply", "alert"):
        queue(purpose, purpose)
    run_for(minutes=4)
    assert [seen.json["text"] for seen in fake.seen] == ["alert", "reply", "automatic", "bulk"]


def test_one_persons_texts_go_one_after_the_other(queue, fake):
    queue_text(queue("first").sender, "second")
    assert (send_due(), send_due()) == (1, 1)
    assert [seen.json["text"] for seen in fake.seen] == ["first", "second"]


def test_only_a_queued_text_can_be_cancelled(queue, fake):
    sent = queue()
    send_due()
    queue()
    assert (cancel(Outgoing.objects.all()), send_due(), state_of(sent)) == (1, 0, "sent")


@pytest.mark.parametrize(
    ("reports", "state"),
    [
        ({"V1": "failed", "V2": "delivered"}, "failed"),
        ({"V2": "delivered", "V1": "failed"}, "failed"),
        ({"V2": "delivered"}, "sent"),
        ({"V2": "delivered", "V1": "delivered"}, "delivered"),
    ],
)
def test_a_long_text_is_delivered_only_if_every_part_is(queue, connect, fake, client, reports, state):
    gateway = connect("vonage", vonage.OPTIONS)
    fake.answers.append(vonage.answer("0", "0"))
    outgoing = queue("a" * 200, through=gateway)
    send_due()
    for part, status in reports.items():
        vonage.report(fake.seen[0], "", gateway.secret, status, part).send(client)
    assert state_of(outgoing) == state


@pytest.mark.parametrize(
    ("reports", "state"),
    [
        (["sms:sent 1", "sms:delivered 2", "sms:delivered 2"], "sent"),
        (["sms:delivered 2", "sms:sent 1", "sms:delivered 3"], "delivered"),
        (["sms:delivered 2", "sms:failed 3"], "failed"),
    ],
)
def test_every_part_counts_even_where_parts_share_an_id(queue, connect, fake, client, reports, state):
    gateway = connect("android", android.OPTIONS)
    outgoing = queue("a" * 200, through=gateway)
    send_due()
    for report in reports:
        android.report(fake.seen[0], hook_url(gateway), gateway.secret, *report.split()).send(client)
    assert state_of(outgoing) == state


def test_the_phone_and_sim_that_were_written_to_send_the_reply(connect, fake, client):
    gateway = connect("android", android.OPTIONS)
    android.request(
        hook_url(gateway), gateway.secret, android.event(android.PAYLOAD | {"simNumber": 2})
    ).send(client)
    message = gateway.messages.get()
    queue_text(message.sender, "Thank you", in_reply_to=message)
    send_due()
    assert (fake.seen[0].json["deviceId"], fake.seen[0].json["simNumber"]) == ("d1", 2)


def test_a_chat_text_has_no_segments_and_counts_once_against_the_cap(gateway, hear, fake, run_for):
    change_gateway(gateway, daily_cap=2)
    long_text = "ماء " * 300
    for address in ("whatsapp:+256772000001", "telegram:4711", "telegram:4712"):
        message = hear(sender=address)
        assert queue_text(message.sender, long_text, in_reply_to=message).segments == 0
    with pytest.raises(InputError, match="10 SMS"):
        queue_text(hear().sender, long_text)
    run_for()
    assert sorted(seen.json["to"] for seen in fake.seen) == ["telegram:4711", "whatsapp:+256772000001"]


def test_a_report_that_overtakes_the_answer_is_not_lost(queue, connect, fake, client, wait):
    gateway = connect("africastalking", africastalking.OPTIONS)
    for external_id in ("ATX1", "not ours"):
        Request.form(hook_url(gateway), {"id": external_id, "status": "Success"}).send(client)
    fake.answers.append(africastalking.SENDS[0].answer)
    outgoing = queue(through=gateway)
    send_due()
    wait(hours=2)
    assert (state_of(outgoing), forget_orphans(), Receipt.objects.count()) == ("delivered", 1, 1)


def test_a_gateway_cannot_report_on_anothers_text(queue, connect, client):
    outgoing = queue()
    send_due()
    Request.json(f"{hook_url(connect(name='other'))}?ref={outgoing.reference}", {"status": "failed"}).send(
        client
    )
    assert state_of(outgoing) == "sent"


def test_21610_in_a_report_opts_out_and_later_messages_are_still_triaged(
    queue, connect, fake, client, hear, work
):
    gateway = connect("twilio", twilio.OPTIONS)
    fake.answers.append(twilio.SENDS[0].answer)
    outgoing = queue(through=gateway)
    send_due()
    twilio.report(fake.seen[0], "", gateway.secret, "failed", ErrorCode="21610").send(client)
    message = hear(sender=outgoing.sender.number)
    work()
    message.refresh_from_db()
    assert (state_of(outgoing), message.sender.opted_out, message.stage) == ("failed", True, "done")


def test_a_gateway_that_hangs_holds_up_no_other(queue, connect, fake):
    """The slow one answers only when the healthy one has had several rounds."""
    all_sent, freed = threading.Event(), []

    def count(seen):
        if seen.json["text"] == "last":
            all_sent.set()
        return Answer(200)

    with FakeGateway() as slow:
        slow.answer = lambda seen: freed.append(all_sent.wait(10)) or Answer(200)
        fake.answer = count
        hanging = connect(name="hanging")
        change_gateway(hanging, {"send_url": slow.url})
        queue(through=hanging)
        sender = queue("first").sender
        for text in ("second", "last"):
            queue_text(sender, text, gateway=Outgoing.objects.get(text="first").gateway)
        assert send_due() == 4
    assert (freed, set(Outgoing.objects.values_list("state", flat=True))) == ([True], {"sent"})


@pytest.mark.parametrize("answer", [None, 200, 503])
def test_no_wait_outlasts_a_clock_that_is_set_back(answer, queue, fake, wait, run_for):
    if answer:
        fake.answers.append(Answer(answer))
        queue()
        send_due()
    queue()
    wait(hours=-3)
    queue()
    run_for()
    assert set(Outgoing.objects.values_list("state", flat=True)) == {"sent"}
