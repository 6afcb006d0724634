import pytest

from ingest import outbox
from ingest.gateways import change_gateway
from ingest.models import Outgoing, Sender
from ingest.outbox import queue_text
from ingest.senders import sender_for
from ingest.sending import send_due
from lexicons.errors import InputError


def test_a_text_goes_by_the_messages_gateway_then_the_senders_last_then_the_default(hear, gateway, connect):
    second, default = connect(name="second"), connect(name="default", is_default=True)
    first = hear()
    hear(through=second)
    assert queue_text(first.sender, "a", in_reply_to=first).gateway == gateway
    assert queue_text(first.sender, "a").gateway == second
    assert queue_text(first.sender, "a", "alert").gateway == default
    assert queue_text(sender_for("+256772000000"), "a").gateway == default


def test_a_gateway_that_cannot_send_is_named_and_no_other_stands_in(hear, gateway, connect):
    message = hear(through=connect("twilio"))
    with pytest.raises(InputError, match="twilio is not set up"):
        queue_text(message.sender, "a", in_reply_to=message)
    change_gateway(gateway, {"send_url": ""})
    with pytest.raises(InputError, match="No gateway"):
        queue_text(sender_for("+256772000000"), "a")


@pytest.mark.parametrize(
    ("text", "reason"), [(" \n", "empty"), ("م" * 671, "up to 10 SMS")], ids=["empty", "long"]
)
def test_a_text_has_one_to_ten_segments(hear, text, reason):
    with pytest.raises(InputError, match=reason):
        queue_text(hear().sender, text)


@pytest.mark.parametrize("rule", [{"contact_rule": "call"}, {"contact_rule": "never"}, {"blocked": True}])
def test_contact_rules_hold_back_new_texts_and_those_already_queued(hear, fake, rule):
    sender = hear().sender
    queue_text(sender, "a")
    Sender.objects.update(**rule)
    with pytest.raises(InputError):
        queue_text(sender, "b")
    send_due()
    assert (Outgoing.objects.get().state, fake.seen) == ("failed", [])
    with pytest.raises(InputError):
        outbox.resend(Outgoing.objects.get())


def test_a_veto_stops_bulk_and_automatic_texts_but_not_a_persons_reply(hear, fake, monkeypatch):
    sender = hear().sender
    queue_text(sender, "queued before", "bulk")
    monkeypatch.setattr(outbox, "_vetoes", [lambda sender: "An open case."])
    with pytest.raises(InputError, match="An open case"):
        queue_text(sender, "a", "automatic")
    queue_text(sender, "reply")
    send_due()
    assert [seen.json["text"] for seen in fake.seen] == ["reply"]


def test_the_same_key_queues_once_for_each_recipient(hear):
    one, other = hear().sender, hear(sender="0772000000").sender
    assert queue_text(one, "a", key="k") == queue_text(one, "a", key="k") != queue_text(other, "a", key="k")


def answer_a_robot(hear, between=lambda: None):
    for turn in range(1, 100):
        message = hear(f"Command unknown, ref {turn}")
        try:
            queue_text(message.sender, "Thank you", "automatic", in_reply_to=message)
        except InputError:
            return message
        between()
    raise AssertionError("We answered for ever.")


def test_we_stop_answering_a_robot_and_keep_its_messages(hear):
    sender = answer_a_robot(hear).sender
    assert (sender.outgoing.count(), sender.messages.count()) == (3, 4)
    queue_text(sender, "A person writes")
    assert queue_text(sender, "Thank you", "automatic").state == "queued"


def test_we_stop_answering_a_slow_robot_too(hear, wait):
    assert answer_a_robot(hear, lambda: wait(hours=13)).sender.outgoing.count() == 10
