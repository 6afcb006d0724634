import re
from datetime import timedelta

import pytest
from django.utils import timezone

from ingest import senders
from ingest.adapters.base import Text
from ingest.adapters.registry import adapter_for
from ingest.crypto import keyed_hash
from ingest.intake import Incoming, store
from ingest.models import Message, Sender, SenderAddress
from ingest.outbox import queue_text, unreachable
from ingest.senders import (
    addresses_of,
    find_sender,
    find_senders,
    forget_addresses,
    hashes_of,
    read_address,
    sender_for,
    sender_ids,
    sender_with_hashes,
)
from lexicons.errors import InputError

NUMBER = "+256772123456"
WHATSAPP = f"whatsapp:{NUMBER}"
TWILIO = {"account_sid": "AC1", "from": "+15005550006"}


def erased(form, **rules):
    """What an earlier release kept of an erased sender."""
    return Sender.objects.create(number_hash=keyed_hash(form), pseudonym=form[:16], can_reply=False, **rules)


def test_one_person_is_one_sender_and_a_name_cannot_be_answered(hear):
    assert len({hear(sender=written).sender for written in ("0772123456", "256772123456", NUMBER)}) == 1
    assert find_sender("0772 123 456", "UG").number == NUMBER
    with pytest.raises(InputError, match="no number"):
        queue_text(hear(sender="MTN").sender, "Thank you")


def test_no_column_holds_the_number(hear):
    assert re.fullmatch("[0-9A-F]{4}", hear().sender.pseudonym)
    assert "772123456" not in str(Sender.objects.values().get())


def test_a_pseudonym_that_is_taken_grows(db, monkeypatch):
    monkeypatch.setattr(senders, "_pseudonym", lambda digits: "A" * digits)
    sender_ids([read_address(name) for name in "abc"])
    assert sorted(Sender.objects.values_list("pseudonym", flat=True)) == ["AAAA", "AAAAA", "AAAAAA"]


def test_pseudonyms_have_six_digits_at_a_million_senders(db, hear):
    Sender.objects.create(pk=1_000_000, pseudonym="0000")
    assert len(hear().sender.pseudonym) == 6


def test_an_erased_sender_who_writes_again_keeps_their_stop_and_can_lift_it(hear):
    hear("STOP")
    Sender.objects.update(number_encrypted="", can_reply=False)
    assert hear().sender.opted_out
    assert queue_text(hear("START").sender, "Welcome back").sender.number == NUMBER


@pytest.mark.parametrize(
    ("forms", "destinations"),
    [
        ([WHATSAPP, "0772123456", "whatsapp:256772123456"], [WHATSAPP, NUMBER, "whatsapp:256772123456"]),
        (["+5215512340002", "whatsapp:+5215512340002"], ["+525512340002", "whatsapp:+5215512340002"]),
        (["+551187654321", "+5511987654321"], ["+5511987654321", "+5511987654321"]),
    ],
)
@pytest.mark.parametrize("together", [False, True])
def test_a_person_has_addresses_and_a_reply_goes_to_the_one_that_wrote(
    gateway, forms, destinations, together
):
    incoming = [Incoming("No water", form) for form in forms]
    for batch in [incoming] if together else [[each] for each in incoming]:
        store(gateway, batch)
    person = Sender.objects.get()
    replies = [queue_text(person, "Soon", in_reply_to=each) for each in person.messages.order_by("pk")]
    assert [reply.destination for reply in replies] == destinations
    assert set(addresses_of(person)) == {person.number, *destinations}
    assert all(find_senders(form) == [person] for form in forms)
    assert "2345" not in str(list(SenderAddress.objects.values_list("value_encrypted")))


def test_a_stop_by_whatsapp_holds_for_sms_but_one_by_telegram_does_not(hear):
    hear("STOP", "telegram:772123456")
    assert not hear().sender.opted_out
    hear("STOP", WHATSAPP)
    assert hear().sender.opted_out


def test_other_texts_go_to_an_address_that_their_gateway_reaches(hear, connect):
    sms = connect("twilio", TWILIO, "sms", secret="s" * 32)
    chat = connect("twilio", TWILIO | {"from": "whatsapp:+15005550006"}, "chat", secret="c" * 32)
    hear()
    person = hear(sender=WHATSAPP).sender
    assert queue_text(person, "News", "bulk").destination == WHATSAPP
    assert queue_text(person, "Wake up", "alert").destination == NUMBER
    assert queue_text(person, "News", "bulk", gateway=sms).destination == NUMBER
    hear()
    assert queue_text(person, "News", "bulk").destination == NUMBER
    assert queue_text(person, "News", "bulk", gateway=chat).destination == WHATSAPP


def test_staff_who_gave_a_whatsapp_address_are_alerted_there_until_they_give_a_phone(gateway):
    assert queue_text(sender_for(WHATSAPP), "Wake up", "alert").destination == WHATSAPP
    assert queue_text(sender_for(NUMBER), "Wake up", "alert").destination == NUMBER


@pytest.mark.parametrize("address", ["telegram:772123456", WHATSAPP])
def test_an_imported_chat_message_is_not_answered_by_sms(connect, address):
    connect("twilio", TWILIO, secret="s" * 32)
    message = Message.objects.get(pk=store(None, [Incoming("No water", address)], "import")[0].id)
    with pytest.raises(InputError, match="cannot send to this kind of address"):
        queue_text(message.sender, "Soon", in_reply_to=message)
    assert list(unreachable([message])) == [message.pk]


@pytest.mark.parametrize("written", [NUMBER, WHATSAPP])
def test_erased_senders_who_turn_out_to_be_one_person_keep_the_strictest_rules(hear, written):
    now = timezone.now()
    erased(WHATSAPP, opted_out=True, opted_at=now - timedelta(days=2))
    erased("whatsapp:256772123456", contact_rule="never")
    erased(NUMBER, contact_rule="call", blocked=True, opted_at=now - timedelta(days=1))
    person = hear(sender=written).sender
    assert (person.number, person.opted_out, person.contact_rule, person.blocked) == (
        NUMBER,
        True,
        "never",
        True,
    )
    assert hear("START").sender == hear(sender=WHATSAPP).sender == person
    assert not find_sender(NUMBER).opted_out


def test_an_erased_stop_under_an_old_mexican_form_holds(hear):
    erased("5215512340002", opted_out=True)
    assert hear(sender="+525512340002").sender.opted_out


def test_forgetting_leaves_only_hashes_and_those_only_for_a_rule(hear):
    stopped, other = hear("STOP", WHATSAPP).sender, hear(sender="whatsapp:+256772000111").sender
    forget_addresses([stopped.pk, other.pk])
    kept = Sender.objects.get()
    assert (addresses_of(kept), SenderAddress.objects.count()) == ([], 0)
    assert kept.pseudonym != stopped.pseudonym
    assert hear().sender.opted_out


def test_a_person_is_found_again_by_the_hashes_that_they_had(hear):
    person = hear(sender=WHATSAPP).sender
    hashes = hashes_of(person.pk)
    assert keyed_hash(WHATSAPP) in hashes
    assert sender_with_hashes(hashes) == person
    forget_addresses([person.pk])
    assert not Sender.objects.exists()
    remade = sender_with_hashes(hashes)
    assert sender_with_hashes(hashes[-1:]) == hear().sender == remade


@pytest.mark.parametrize("form", [WHATSAPP, "whatsapp:256772123456"])
def test_each_gateway_gets_a_whatsapp_address_in_its_own_form(connect, form):
    text = Text(form, "Soon", "", "reference", "", 60)
    twilio = adapter_for(connect("twilio", TWILIO, secret="s" * 32)).call_to_send(text)
    rapidpro = adapter_for(connect("rapidpro", {"token": "t"})).call_to_send(text)
    assert twilio.arguments["data"]["To"] == WHATSAPP
    assert rapidpro.arguments["json"]["urns"] == ["whatsapp:256772123456"]
