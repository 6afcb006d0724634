from datetime import UTC, datetime

import pytest

from ingest.consent import opts_out
from ingest.gateways import hook_url
from ingest.intake import Incoming, store
from ingest.models import Message, Outgoing, Sender
from ingest.outbox import queue_text
from ingest.senders import sender_for
from ingest.sending import send_due
from lexicons.errors import InputError
from tests.ingest.adapters.case_table import NUMBER, Request
from tests.ingest.adapters.cases import twilio


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("STOP", True),
        (" Stop. ", True),
        ("opt-out", True),
        ("ARRET", True),
        ("ايقاف", True),
        ("Start", False),
        ("stop beating children", None),
        ("stop 5", None),
        ("acha", None),  # Swahili is not among the languages.
        ("yes", None),
        ("", None),
    ],
)
def test_only_the_word_alone_counts(db, settings, text, meaning):
    settings.MESSAGE_LANGUAGES = ["fr", "ar"]
    assert opts_out(text) is meaning


@pytest.mark.parametrize("purpose", Outgoing.Purpose.values)
def test_stop_is_stored_and_holds_back_every_kind_of_text_until_start(hear, fake, purpose):
    sender = hear().sender
    waiting = queue_text(sender, "Hello", purpose)
    hear("STOP")
    with pytest.raises(InputError, match="STOP"):
        queue_text(sender, "Hello again", purpose)
    send_due()
    waiting.refresh_from_db()
    assert (waiting.state, fake.seen) == ("failed", [])
    hear("START")
    assert queue_text(sender, "Welcome back", purpose).state == "queued"
    assert Message.objects.count() == 3


def test_a_repeat_of_an_old_start_undoes_no_stop(hear):
    hear("START", external_id="1")
    hear("STOP", external_id="2")
    assert hear("START", external_id="1").sender.opted_out


@pytest.mark.parametrize("sent_at", [None, datetime(2020, 1, 1, tzinfo=UTC)])
def test_imported_history_can_opt_out_but_undoes_no_live_stop(hear, sent_at):
    hear("STOP")
    store(
        None,
        [Incoming("START", NUMBER, sent_at=sent_at), Incoming("STOP", "+256772000000", sent_at=sent_at)],
        "import",
    )
    assert Sender.objects.filter(opted_out=True).count() == 2


def test_opt_outs_that_the_gateway_tells_us_of_are_honoured(client, connect):
    Request.form(
        hook_url(connect("africastalking")), {"senderId": "8500", "phoneNumber": "+256772000000"}
    ).send(client)
    gateway = connect("twilio")
    twilio.request(hook_url(gateway), gateway.secret, twilio.MESSAGE | {"OptOutType": "STOP"}).send(client)
    assert sender_for("+256772000000").opted_out
    assert sender_for(NUMBER).opted_out
