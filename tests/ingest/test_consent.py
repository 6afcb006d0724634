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

STOPS = """STOP | Stop. | opt-out | END | ARRET | ايقاف | Stop. Thank you | please stop | STOP STOP
| Stop now!! | stop texting me | pls stop sending me these messages | I want to unsubscribe
| Don’t text me again | cancel my subscription
| Arrêtez de m'envoyer des SMS, merci | stop svp | توقف من فضلك | أوقفوا الرسائل"""
STARTS = "Start | START START | start please | démarrer"
# Swahili is not among the languages, so `acha` is here.
REPORTS = """stop beating children | stop 5 | acha | yes | | please stop him | please stop me | make it stop
| I want to end | please end | end this now | do not stop texting me | stop sending him | bus stop | thank you
| no messages | start stop | I want to start | arrêtez le | il faut arrêter la violence | cessez"""


def test_only_a_message_that_asks_for_nothing_else_counts(db, settings):
    settings.MESSAGE_LANGUAGES = ["fr", "ar"]
    for texts, meaning in ((STOPS, True), (STARTS, False), (REPORTS, None)):
        assert [text for text in texts.split("|") if opts_out(text) is not meaning] == []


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


def test_twilios_start_opts_in_again_but_not_when_it_is_repeated(client, connect):
    gateway = connect("twilio")

    def opted_out_after(sid, kind):
        fields = twilio.MESSAGE | {"MessageSid": sid, "Body": "Its own word", "OptOutType": kind}
        twilio.request(hook_url(gateway), gateway.secret, fields).send(client)
        return sender_for(NUMBER).opted_out

    posts = [("1", "STOP"), ("2", "HELP"), ("3", "START"), ("4", "STOP"), ("3", "START")]
    assert [opted_out_after(*post) for post in posts] == [True, True, False, True, True]
