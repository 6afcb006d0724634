"""Debian's Kannel on loopback, set up with what the gateway's page says to paste, and its fake SMSC."""

import re
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import pytest
from django.db import OperationalError

from benchmarks.harness import MissingProgramError, Program, find_program, free_port, wait_until
from ingest import group_commit
from ingest.adapters.registry import adapter_for
from ingest.gateways import add_gateway, url_to_paste
from ingest.models import Message, Outgoing
from ingest.outbox import queue_text
from ingest.sending import send_due

FAKESMSC = Path("/usr/lib/kannel/test/fakesmsc")
PATIENCE_SECONDS = 20
CONFIGURATION = """group = core
admin-port = {admin}
admin-interface = 127.0.0.1
admin-password = password
smsbox-port = {box}
smsbox-interface = 127.0.0.1
{core}

group = smsc
smsc = fake
smsc-id = fake
port = {smsc}
our-host = 127.0.0.1

group = smsbox
bearerbox-host = 127.0.0.1
sendsms-port = {sendsms}
sendsms-interface = 127.0.0.1
{retries}

group = sendsms-user
username = triage
password = password
{user}

{service}"""


class Phone:
    """Writes to the fake SMSC, and reads what it is given to deliver."""

    def __init__(self, program, log):
        self.program, self.log, self.sent = program, log, 0

    def send(self, line):
        self.program.process.stdin.write(f"0772123456 8500 {line}\n".encode())
        self.program.process.stdin.flush()
        self.sent += 1  # It reads only the first of several lines that come together.
        wait_until(lambda: f"sent message {self.sent}" in self.log.read_text(), PATIENCE_SECONDS)

    def received(self):
        return re.findall(r"Got message \d+: <(\S+) (\S+) (.*)>", self.log.read_text())


@pytest.fixture
def phone(live_server, transactional_db, settings, tmp_path):
    if not FAKESMSC.exists():
        raise MissingProgramError("kannel-extras is not installed.")
    settings.PUBLIC_URL = live_server.url.replace("localhost", "127.0.0.1")
    ports = {name: free_port() for name in ("admin", "box", "smsc", "sendsms")}
    options = {
        "api_url": f"http://127.0.0.1:{ports['sendsms']}",
        "username": "triage",
        "password": "password",
    }
    gateway = add_gateway("Kannel", "kannel", options=options, country="UG", per_minute=6000)
    pasted = [paste for _, paste in adapter_for(gateway).instructions(url_to_paste(gateway))]
    groups = dict(zip(["service", "retries", "user", "core"], pasted, strict=True))
    groups["retries"] = groups["retries"].replace("delay = 30", "delay = 1")
    (tmp_path / "kannel.conf").write_text(CONFIGURATION.format(**ports, **groups))
    with ExitStack() as stack:

        def start(name, *command):
            log = stack.enter_context((tmp_path / name).open("w"))
            return stack.enter_context(Program(command, stdin=subprocess.PIPE, stdout=log, stderr=log))

        def is_listening(port):
            return lambda: socket.create_connection(("127.0.0.1", port)).close() is None

        start("bearerbox.log", find_program("bearerbox"), tmp_path / "kannel.conf")
        wait_until(lambda: "Start-up done" in (tmp_path / "bearerbox.log").read_text(), PATIENCE_SECONDS)
        start("smsbox.log", find_program("smsbox"), tmp_path / "kannel.conf")
        wait_until(is_listening(ports["sendsms"]), PATIENCE_SECONDS)
        yield Phone(
            start("phone.log", FAKESMSC, "-H", "127.0.0.1", "-r", ports["smsc"]), tmp_path / "phone.log"
        )


def test_texts_and_reports_pass_both_ways_and_our_answers_are_never_texted(phone, monkeypatch):
    faults, save = [OperationalError()], group_commit.save_drafts

    def fail_once(drafts):
        if faults:
            raise faults.pop()
        return save(drafts)

    monkeypatch.setattr(group_commit, "save_drafts", fail_once)
    parts = ["The borehole ", "at  the school ", "is broken"]
    phone.send("text No water & no food, 100%")
    phone.send("ucs2 " + quote("ماء 😀 पानी".encode("utf-16-be")))
    for position in (3, 1, 2):
        phone.send(f"udh-text {quote(bytes([5, 0, 3, 7, 3, position]))} {parts[position - 1]}")
    wait_until(lambda: Message.objects.count() == 3, PATIENCE_SECONDS)
    assert set(Message.objects.values_list("text", "partial")) == {
        ("No water & no food, 100%", False),
        ("ماء 😀 पानी", False),
        ("".join(parts), False),
    }

    message, long_text = Message.objects.first(), "0123456789" * 40
    for text in ("Café @ 3€", "شكرا 😀", long_text):
        queue_text(message.sender, text, in_reply_to=message)
    wait_until(
        lambda: not send_due() and Outgoing.objects.filter(state="delivered").count() == 3, PATIENCE_SECONDS
    )
    wait_until(lambda: len(phone.received()) >= 5, PATIENCE_SECONDS)
    origins, recipients, (plain, wide, *pieces) = zip(*phone.received(), strict=True)
    assert (set(origins), set(recipients)) == ({"8500"}, {"+256772123456"})
    assert plain == "text Café @ 3€"
    assert unquote_to_bytes(wide.removeprefix("ucs-2 ").replace("+", " ")).decode("utf-16-be") == "شكرا 😀"
    assert "".join(piece.split()[-1] for piece in pieces) == long_text
    assert len(pieces) == 3
