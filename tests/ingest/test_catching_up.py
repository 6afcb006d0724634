"""Catching up, against stand-ins for RapidPro and Twilio that page, throttle and list late."""

import base64
from datetime import datetime, timedelta

import pytest
from django.utils import timezone
from twilio.rest import Client

from ingest.fetching import fetch_due
from ingest.gateways import change_gateway
from ingest.intake import Incoming, store
from ingest.models import AttachmentFile, Gateway, Message, Sender
from ingest.pulling import pull_due
from tests.ingest.adapters.case_table import NUMBER
from tests.support.fake_gateway import Answer
from tests.support.listing_services import OURS, SERVICE, RapidPro, Twilio
from triage.categories.access.visibility import visible_messages
from triage.governance.protection.erasure import erase_number
from triage.governance.protection.models import Retention


@pytest.fixture(params=[RapidPro, Twilio])
def service(request, fake):
    return request.param(fake)


only_rapidpro = pytest.mark.parametrize("service", [RapidPro], indirect=True)
only_twilio = pytest.mark.parametrize("service", [Twilio], indirect=True)


@pytest.fixture
def gateway(connect, service, stopped_clock):
    return connect(service.kind, service.options)


@pytest.fixture
def run(gateway, wait):
    """Runs the job for so long, and gives the number of calls at each turn."""

    def turns(minutes=0, step=20):
        calls = []
        for _ in range(minutes * 60 // step + 1):
            wait(seconds=step)
            calls.append(sum(iter(pull_due, 0)))
        return calls

    return turns


def texts():
    return sorted(Message.objects.exclude(text="").values_list("text", flat=True))


def test_an_outage_of_days_loses_nothing_though_the_gateway_throttles(service, run, wait):
    run()
    for number in range(23):
        wait(hours=4)
        service.add(f"report {number:02}")
    service.quota = 3
    run(minutes=1)
    assert (len(texts()), len(service.fake.seen)) == (15, 5)  # It was refused once, and waits.
    service.add("report during the wait")
    service.quota = 3600
    wait(hours=1)
    run(minutes=1)
    assert texts() == sorted(each.text for each in service.items)


def test_a_message_that_is_listed_hours_late_is_found(service, run, wait):
    service.add("handled late", late=timedelta(hours=9))
    for _ in range(12):
        wait(minutes=44)
        service.add("newer", is_incoming=False)
        run()
    assert texts() == []
    wait(minutes=10)
    run(minutes=1)
    assert texts() == ["handled late"]


@only_rapidpro
def test_after_a_broadcast_each_turn_makes_a_few_calls(service, run, wait):
    """The broadcast fills 41 pages, as one to 10,000 people does."""
    run()
    service.add("under the broadcast", late=timedelta(minutes=20))
    wait(seconds=5)
    for _ in range(41 * service.page_size):
        service.add("A truck comes", is_incoming=False)
    assert run() == [41]
    wait(minutes=30)
    service.add("after it")
    assert max(run(minutes=8)) == 3
    assert texts() == ["after it", "under the broadcast"]


@only_rapidpro
def test_a_backlog_takes_no_more_than_a_quarter_of_the_quota(service, run, wait):
    service.page_size = 1
    for _ in range(130):
        service.add("A truck comes", is_incoming=False)
    assert run(minutes=1) == [100, 5, 5, 5]


def test_history_is_never_taken(service, gateway, run, wait):
    service.add("before the gateway was added", ago=timedelta(hours=1))
    run(minutes=2)
    change_gateway(gateway, enabled=False)
    service.add("while it was off")
    wait(days=20)
    change_gateway(gateway, enabled=True)
    service.add("today")
    run(minutes=2)
    assert texts() == ["today"]


def test_an_upgrade_reaches_one_day_back(service, gateway, run):
    Gateway.objects.update(created_at=timezone.now() - timedelta(days=400))
    for hours in (9000, 30, 20):
        service.add(f"{hours} hours ago", ago=timedelta(hours=hours))
    run(minutes=2)
    assert texts() == ["20 hours ago"]


def test_what_came_another_way_is_not_doubled(service, gateway, run):
    by_hook, imported, _namesake = (service.add(text) for text in ("by webhook", "imported", "new"))
    store(gateway, [Incoming("by webhook ", NUMBER, by_hook.id)])
    rows = [Incoming("imported", NUMBER, imported.id), Incoming("unrelated", "+256772000000", _namesake.id)]
    store(None, rows, "import")
    run()
    assert texts() == ["by webhook ", "imported", "new", "unrelated"]


def test_an_erased_person_does_not_come_back_until_they_write_again(service, run, wait, work):
    service.add("stored", files=1)
    service.add("still unlisted", late=timedelta(hours=1))
    run()
    work()
    erase_number(None, NUMBER)
    wait(hours=2)
    run(minutes=1)
    assert (texts(), Sender.objects.count(), Message.objects.exclude(attached=None).count()) == ([], 0, 0)
    service.add("afterwards")
    run()
    assert texts() == ["afterwards"]


def test_what_retention_would_have_erased_is_not_taken(service, run, wait):
    run()
    service.add("expired")
    wait(days=9)
    service.add("recent", ago=timedelta(days=6))
    Retention.objects.create(pk=1, message_days=7)
    run(minutes=1)
    assert texts() == ["recent"]


def test_the_order_of_pages_undoes_no_stop_and_exposes_no_follow_up(
    service, run, wait, work, make_category, make_user
):
    make_category("Abuse", "raped", restricted=True)
    service.page_size = 1
    for text in ("START", "I was raped", "he is here again", "STOP"):
        wait(minutes=1)
        service.add(text)
    run()
    work()
    assert Sender.objects.get().opted_out
    assert not visible_messages(make_user()).filter(text="he is here again").exists()


@only_rapidpro
def test_the_list_brings_a_file_that_the_flow_left_out(service, gateway, run):
    store(gateway, [Incoming("", NUMBER, service.add("", files=1).id)])
    run(minutes=1)
    assert Message.objects.get().attachments.get().kind == "voice"


@only_twilio
@pytest.mark.parametrize("origin", [OURS, SERVICE])
def test_only_our_own_numbers_are_caught_up(service, gateway, run, origin):
    change_gateway(gateway, {"from": origin})
    store(gateway, [Incoming("by webhook", f"whatsapp:{NUMBER}", "1", receiver=f"whatsapp:{OURS}")])
    service.add("by SMS")
    service.add("by WhatsApp", to=f"whatsapp:{OURS}", sender=f"whatsapp:{NUMBER}")
    service.add("to another programme", to="+15005550009")
    run(minutes=2)
    assert texts() == ["by SMS", "by WhatsApp", "by webhook"]


@only_twilio
def test_twilios_sdk_asks_as_we_do_and_reads_the_stand_in(service, gateway, fake, run):
    for number in range(7):
        service.add(f"report {number}")
    run()
    ours, sdk = fake.seen[0], Client("AC1", gateway.secret)
    sdk.api.base_url, sdk.http_client.session.trust_env = fake.url, False
    after = datetime.fromisoformat(ours.form["DateSent>"])
    listed = sdk.messages.list(to=OURS, date_sent_after=after, page_size=200)
    theirs = fake.seen[2]
    assert (theirs.path, theirs.form, theirs.headers["Authorization"]) == (
        ours.path,
        ours.form,
        ours.headers["Authorization"],
    )
    assert {(each.sid, each.body, each.date_sent) for each in listed} == set(
        Message.objects.values_list("external_id", "text", "sent_at")
    )


@only_twilio
def test_a_listed_messages_files_are_found_in_their_own_list(service, gateway, fake, run):
    service.add("", files=2)
    run()
    folder = "/2010-04-01/Accounts/AC1/Messages/m000000/Media"
    answers = {
        f"{folder}.json": Answer(200, {"media_list": [{"sid": "ME1"}, {"sid": "ME2"}]}),
        f"{folder}/ME1": Answer(200, "seen", {"Content-Type": "image/png"}),
        f"{folder}/ME2": Answer(200, "heard", {"Content-Type": "audio/ogg"}),
    }
    fake.answer = lambda seen: answers[seen.path]
    fetch_due()
    assert Message.objects.get().attached == "picture voice"
    assert [bytes(each.content) for each in AttachmentFile.objects.order_by("pk")] == [b"seen", b"heard"]
    assert base64.b64decode(fake.seen[-1].headers["Authorization"][6:]).decode() == f"AC1:{gateway.secret}"
