"""Fetching files. Every address here is that of a server which the test has started on loopback."""

import base64
import gzip

import pytest

from ingest import downloads, fetching
from ingest.attachments import file_at
from ingest.downloads import is_public
from ingest.fetching import fetch_due
from ingest.gateways import change_gateway
from ingest.models import Attachment, AttachmentFile
from tests.support.fake_gateway import Answer, FakeGateway
from triage.governance.protection.erasure import erase_messages

PICTURE = Answer(200, b"\x89PNG", {"Content-Type": "image/PNG; name=a"})
NOT_PUBLIC = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 0.0.0.0 224.0.0.1 240.0.0.1
::1 :: fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
2002:a00:1::"""


@pytest.fixture
def other():
    with FakeGateway() as server:
        server.answer = lambda seen: PICTURE
        yield server


@pytest.fixture
def fetch(hear, gateway):
    def attachment_at(url, through=gateway):
        attachment = hear(through=through, attachments=[file_at(url)]).attachments.get()
        fetch_due()
        attachment.refresh_from_db()
        return attachment

    return attachment_at


def moved_to(url):
    return Answer(307, headers={"Location": url, "Set-Cookie": "session=1"})


def test_which_addresses_are_public():
    assert list(filter(is_public, NOT_PUBLIC.split())) == []
    assert all(map(is_public, ["1.2.3.4", "2600::1", "::ffff:1.2.3.4", "64:ff9b::1.2.3.4"]))


def test_a_file_is_kept_and_its_address_is_not(fetch, fake):
    fake.answers.append(PICTURE)
    attachment = fetch(f"{fake.url}/a")
    assert (attachment.state, attachment.kind, attachment.content_type) == ("ready", "picture", "image/png")
    assert (bytes(attachment.file.content), attachment.source_encrypted, fetch_due()) == (b"\x89PNG", "", 0)


@pytest.mark.parametrize("is_redirected", [False, True])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_private_server_that_no_admin_named_is_never_called(
    fetch, gateway, fake, other, host, is_redirected
):
    url = f"http://{host}:{other.server_port}/a"
    fake.answers.append(moved_to(url))
    attachment = fetch(fake.url if is_redirected else url)
    assert (attachment.state, attachment.problem, other.seen) == ("failed", downloads.PRIVATE, [])
    assert gateway.refusals.get().cause == f"Fetching a file: {downloads.PRIVATE}"


def test_naming_the_server_has_the_file_fetched_after_all(fetch, gateway, other):
    fetch(f"{other.url}/a")
    change_gateway(gateway, {"media_url": other.url})
    assert (fetch_due(), Attachment.objects.get().state) == (1, "ready")


def test_the_login_goes_only_to_the_gateways_own_server(fetch, connect, fake, other, monkeypatch):
    """The other server passes for a public one here. We call the address that we checked, under its name."""
    monkeypatch.setattr(downloads, "is_public", lambda address: True)
    twilio, named = connect("twilio"), f"localhost:{other.server_port}"
    fake.answers.append(moved_to(f"http://{named}/cdn"))
    assert fetch(f"{fake.url}/2010-04-01/Accounts/AC1/Messages/MM1/Media/ME1", twilio).state == "ready"
    assert fetch(f"{other.url}/2010-04-01/Accounts/AC1/Messages/MM1/Media/ME1", twilio).state == "ready"
    assert base64.b64decode(fake.seen[0].headers["Authorization"][6:]).decode() == f"AC1:{twilio.secret}"
    assert [(seen.headers["Authorization"], seen.headers["Cookie"]) for seen in other.seen] == [
        (None, None)
    ] * 2
    assert other.seen[0].headers["Host"] == named


@pytest.mark.parametrize(
    ("answer", "state", "problem"),
    [
        (Answer(200, "a" * 101), "failed", downloads.TOO_LARGE),
        (Answer(200, "a" * 101, {"Content-Length": None}), "failed", downloads.TOO_LARGE),
        (
            Answer(200, gzip.compress(bytes(10**4)), {"Content-Encoding": "gzip"}),
            "waiting",
            downloads.REFUSED,
        ),
        (Answer(200, "cut", {"Content-Length": 50}), "waiting", downloads.NO_ANSWER),
        (Answer(404), "waiting", downloads.REFUSED),
        (moved_to("/again"), "failed", downloads.UNUSABLE),
        (moved_to("file:///no-such-file"), "failed", downloads.UNUSABLE),
    ],
)
def test_a_bad_answer_stores_nothing(fetch, fake, monkeypatch, answer, state, problem):
    monkeypatch.setattr(downloads, "MAX_FILE_BYTES", 100)
    fake.answer = lambda seen: answer
    attachment = fetch(fake.url)
    assert (attachment.state, attachment.problem, AttachmentFile.objects.count()) == (state, problem, 0)


def test_a_failure_is_tried_again_for_a_while(fetch, fake, wait):
    fake.answer = lambda seen: Answer(503)
    fetch(fake.url)
    assert fetch_due() == 0
    for _ in range(20):
        wait(hours=12)
        fetch_due()
    assert (len(fake.seen), Attachment.objects.get().state) == (fetching.MOST_ATTEMPTS, "failed")


@pytest.mark.parametrize(("limit", "value"), [("SPARE_DISK_BYTES", 2**62), ("MAX_DAILY_FILE_BYTES", 4)])
def test_files_wait_when_they_would_take_too_much_room(fetch, fake, monkeypatch, limit, value):
    fake.answer = lambda seen: PICTURE
    fetch(fake.url)
    monkeypatch.setattr(fetching, limit, value)
    assert (fetch(fake.url).state, len(fake.seen)) == ("waiting", 1)


def test_a_file_whose_message_is_erased_meanwhile_is_dropped(hear, fake, monkeypatch):
    message, keep = hear(attachments=[file_at(fake.url)]), fetching._keep
    monkeypatch.setattr(fetching, "_keep", lambda *found: erase_messages([message.pk]) and keep(*found))
    assert fetch_due() == 1
    message.refresh_from_db()
    assert (message.attached, Attachment.objects.count(), AttachmentFile.objects.count()) == (None, 0, 0)
