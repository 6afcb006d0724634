"""Debian's Kannel on loopback, set up with what the gateway's page says to paste, and its fake SMSC."""

import re
import subprocess
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import httpx
import psutil
import pytest

from tests.support.harness import MissingProgramError, Program, find_program, free_port, wait_until

pytestmark = pytest.mark.standalone

FAKESMSC = Path("/usr/lib/kannel/test/fakesmsc")
PATIENCE_SECONDS = 60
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
allowed-prefix = "+256"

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


class Kannel(ExitStack):
    """Its two programs, and the fake SMSC that stands for a phone. A failed test shows their logs."""

    def __init__(self, folder, ports, groups):
        super().__init__()
        self.folder, self.ports, self.sent = folder, ports, 0
        self.configuration = folder / "kannel.conf"
        self.configuration.write_text(CONFIGURATION.format(**ports, **groups))

    def start(self):
        bearerbox = self.launch(find_program("bearerbox"), self.configuration)
        self.wait_for("bearerbox", "smsc_fake: start called")
        # Asked of the system, since Kannel would take a connection for one of its own programs.
        sockets = psutil.Process(bearerbox.process.pid).net_connections
        wait_until(lambda: self.ports["box"] in [each.laddr.port for each in sockets()], PATIENCE_SECONDS)
        self.launch(find_program("smsbox"), self.configuration)
        wait_until(lambda: "smsbox:" in self.status(), PATIENCE_SECONDS)
        self.phone = self.launch(FAKESMSC, "-H", "127.0.0.1", "-r", self.ports["smsc"], "-i", 0.05)
        self.wait_for("bearerbox", "Fakesmsc client connected")

    def launch(self, *command):
        name = Path(command[0]).name
        log = self.enter_context((self.folder / name).open("w"))
        self.callback(
            lambda: print(name, *re.findall(r".* (?:INFO|WARNING|ERROR|PANIC): .*\n", self.log(name)))
        )
        return self.enter_context(Program(command, stdin=subprocess.PIPE, stdout=log, stderr=log))

    def log(self, name):
        return (self.folder / name).read_text(errors="replace")

    def wait_for(self, name, words):
        wait_until(lambda: words in self.log(name), PATIENCE_SECONDS)

    def status(self):
        return httpx.get(f"http://127.0.0.1:{self.ports['admin']}/status.txt", trust_env=False).text

    def send(self, line, sender="0772123456"):
        self.phone.process.stdin.write(f"{sender} 8500 {line}\n".encode())
        self.phone.process.stdin.flush()
        self.sent += 1  # It reads only the first of several lines that come together.
        self.wait_for("fakesmsc", f"sent message {self.sent}")

    def delivered(self):
        return re.findall(r"Got message \d+: <(\S+) (\S+) (.*)>", self.log("fakesmsc"))


@pytest.fixture
def ask(deployment):
    if not FAKESMSC.exists():
        raise MissingProgramError("kannel-extras is not installed.")
    admin = deployment.add_user("admin", "admin")
    deployment.serve()

    def as_admin(method, path, **body):
        answer = deployment.http.request(method, f"/api/v1/{path}/", json=body or None, headers=admin)
        return answer.raise_for_status().json()

    return as_admin


@pytest.fixture
def kannel(ask, tmp_path):
    ports = {name: free_port() for name in ("admin", "box", "smsc", "sendsms")}
    options = {
        "api_url": f"http://127.0.0.1:{ports['sendsms']}",
        "username": "triage",
        "password": "password",
    }
    gateway = ask("POST", "gateways", name="Kannel", kind="kannel", country="UG", options=options)
    pasted = [step["paste"] for step in gateway["instructions"]]
    groups = dict(zip(["service", "retries", "user", "core"], pasted, strict=True))
    groups["retries"] = groups["retries"].replace("delay = 30", "delay = 1")
    with Kannel(tmp_path, ports, groups) as kannel:
        kannel.start()
        yield kannel


def test_texts_and_reports_pass_both_ways_and_our_answers_are_never_texted(kannel, ask):
    def listed(path, field):
        return [item[field] for item in ask("GET", path)["results"]]

    (gateway,) = listed("gateways", "id")
    ask("PATCH", f"gateways/{gateway}", enabled=False)
    kannel.send("text No water & no food, 100%")
    kannel.wait_for("smsbox", "Retrying request")
    ask("PATCH", f"gateways/{gateway}", enabled=True, per_minute=6000)

    parts = ["The borehole ", "at  the school ", "is broken"]
    kannel.send("ucs2 " + quote("ماء 😀 पानी".encode("utf-16-be")))
    for position in (3, 1, 2):
        kannel.send(f"udh-text {quote(bytes([5, 0, 3, 7, 3, position]))} {parts[position - 1]}")
    wait_until(lambda: len(listed("messages", "id")) >= 3, PATIENCE_SECONDS)
    assert sorted(listed("messages", "text")) == ["No water & no food, 100%", "".join(parts), "ماء 😀 पानी"]
    assert not any(listed("messages", "partial"))

    # One at a time, since Kannel promises no order.
    message, long_text = listed("messages", "id")[0], "0123456789" * 40
    for count, text in enumerate(["Café @ 3€", "شكرا 😀", long_text], 1):
        ask("POST", f"messages/{message}/replies", text=text)
        wait_until(lambda count=count: listed("outbox", "state") == ["delivered"] * count, PATIENCE_SECONDS)
    wait_until(lambda: len(kannel.delivered()) >= 5, PATIENCE_SECONDS)
    origins, recipients, (plain, wide, *pieces) = zip(*kannel.delivered(), strict=True)
    assert (set(origins), set(recipients)) == ({"8500"}, {"+256772123456"})
    assert plain == "text Café @ 3€"
    assert unquote_to_bytes(wide.removeprefix("ucs-2 ").replace("+", " ")).decode("utf-16-be") == "شكرا 😀"
    assert "".join(piece.split()[-1] for piece in sorted(pieces)) == long_text
    assert len(pieces) == 3

    # Kannel has no route to Kenya. That text fails, and the next one goes.
    kannel.send("text No food", sender="+254712345678")
    wait_until(lambda: "No food" in listed("messages", "text"), PATIENCE_SECONDS)
    ask("POST", f"messages/{listed('messages', 'id')[0]}/replies", text="Where?")
    wait_until(lambda: listed("outbox", "state")[0] == "failed", PATIENCE_SECONDS)
    ask("POST", f"messages/{message}/replies", text="Tomorrow")
    wait_until(lambda: listed("outbox", "state")[0] == "delivered", PATIENCE_SECONDS)
    assert listed("outbox", "reason")[1] == "Kannel: Not routable. Do not try again."
    assert not any("Sending" in each["cause"] for each in listed("gateways", "refusals")[0])
