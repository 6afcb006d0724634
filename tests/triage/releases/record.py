"""Records what a release stores. Run it with a checkout of that release as the import path:

    PYTHONPATH=CHECKOUT python -P tests/triage/releases/record.py tests/triage/releases/VERSION

It uses the release as its staff would, once on each database. All the messages are model-written.
"""

import json
import sys
import tarfile
import tempfile
import time
from base64 import b32decode
from pathlib import Path

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

from tests.support.fake_gateway import FakeGateway
from tests.support.harness import Deployment, wait_until

TWO_WAYS, STOPPED, ERASED, VOTER = "+256772000101", "+256772000102", "+256772000103", "+256772000104"
TOTP_SECRET = "A" * 16 + "B" * 16
MESSAGES = [
    (TWO_WAYS, "the borehole in Kotido is broken, we have no water"),
    (f"whatsapp:{TWO_WAYS}", "still no water, when will the mechanic come"),
    (STOPPED, "the clinic has no medicine for malaria"),
    (ERASED, "the water tank near my house is leaking"),
    ("+256772000105", "a girl of 12 was defiled by her uncle"),
    ("+256772000105", "please do not call before evening"),
    ("+256772000106", "urgent help, a man is bleeding and trapped under a wall"),
    ("+256772000107", "لا يوجد ماء في المخيم منذ يومين"),
    ("+256772000108", "tap\tdry \\N since\nMonday \\. 💧\n\\.\nthe water is brown"),
    ("+256772000109", "thank you for the football"),
    ("RadioDesk", "listeners say the water pump at the school is dry"),
]


def code_at(moment):
    return TOTP(b32decode(TOTP_SECRET), 6, SHA1(), 30).generate(moment).decode()


def use(site, outside):
    """Returns the logins, and what the API then gave."""

    def call(user, path, method="POST", /, **body):
        answer = site.http.request(
            method, f"/api/v1/{path}/", json=body or None, headers=logins[user]["headers"]
        )
        assert answer.is_success, (path, answer.text)
        return answer.json() if answer.content else None

    def add_user(name, role, *options):
        login = json.loads(site.run("add_user", name, "--role", role, "--json", *options).stdout)
        logins[name] = {
            "password": login["password"],
            "headers": {"Authorization": f"Bearer {login['token']}"},
        }

    def receive(*messages):
        for sender, text in messages:
            message = {"sender": sender, "text": text}
            site.http.post("/api/v1/messages/", json=message, headers=gateway).raise_for_status()
            site.settle()

    logins = {}
    add_user("admin", "admin")
    added = site.run("add_gateway", "line", "--kind", "json", "--option", f"send_url={outside.url}", "--json")
    gateway = {"Authorization": f"Bearer {json.loads(added.stdout)['secret']}"}
    site.serve()
    call(
        "admin",
        "starter-lists",
        names=["Water", "Health", "Violence against children"],
        languages=["en", "ar"],
    )
    add_user("cleared", "admin", "--categories", "violence-against-children,water,health")
    add_user("analyst", "analyst")
    add_user("partner", "partner", "--team", "Shelter")
    users = {user["username"]: user for user in site.walk("/api/v1/users/", logins["admin"]["headers"])}
    call("cleared", f"users/{users['admin']['id']}", "PUT", role="admin", may_see_numbers=True)
    call("admin", "places", name="Kotido")
    call("admin", "shifts", user="analyst", days=list(range(7)))
    receive(*MESSAGES)
    call("analyst", "decisions", action="yes", category="water", messages=[1, 8, 9])
    call("analyst", "decisions", action="no", category="water", messages=[10])
    call("analyst", "decisions", action="urgent", messages=[7])
    call("cleared", "decisions", action="yes", category="violence-against-children", messages=[5])
    call("cleared", "messages/5/notes", text="The protection officer will visit.")
    call("analyst", "messages/1/notes", text="The mechanic has been told.")
    call("analyst", "messages/8/translation", "PUT", text="There has been no water in the camp for two days")
    call("analyst", "assignments", messages=[1], assignee=f"user-{users['analyst']['id']}")
    call("analyst", "outcomes", messages=[1], category="water", outcome="needs_action")
    call("analyst", "messages/1/replies", text="A mechanic is on the way.")
    (agency,) = site.walk("/api/v1/teams/", logins["admin"]["headers"])
    referral = {
        "partner": agency["id"],
        "shared": ["text", "number"],
        "ground": "consent",
        "ground_note": "by SMS",
    }
    call("admin", "messages/8/referrals", category="water", **referral)
    receive((STOPPED, "STOP"), (ERASED, "STOP"))
    call("admin", "erasures", number=ERASED)
    group = call("admin", "groups", name="Teachers")["id"]
    call("admin", f"groups/{group}/members", numbers=VOTER)
    call("admin", "polls", question="Where do you get water?", choices=["Tap", "River"], group=group)
    receive((VOTER, "2"))
    wait_until(lambda: call("admin", "polls/1/results", "GET")["people"])
    wait_until(lambda: call("admin", "alerts", "GET")["results"])
    code = code_at(time.time())
    call(
        "analyst", "account/two-factor", secret=TOTP_SECRET, code=code, password=logins["analyst"]["password"]
    )
    site.settle()

    message = "id text sender received_at place"
    asked = [
        ("admin", "messages/", message),
        ("cleared", "messages/", message),
        ("admin", "messages/?state=to_do", "id"),
        ("admin", "messages/?state=rejected&category=water", "id"),
        ("admin", "messages/?state=accepted&category=water", "id"),
        ("admin", "messages/?q=borehole", "id"),
        ("admin", "messages/?lane=urgent", "id"),
        ("analyst", "messages/?lane=mine", "id"),
        ("admin", "messages/1/", "text categories timeline assigned_to"),
        ("admin", "messages/8/", "text translation"),
        ("cleared", "messages/5/", "text categories timeline"),
        ("admin", "messages/3/sender/", "opted_out pseudonym"),
        ("admin", "categories/", "slug restricted"),
        ("admin", "alerts/", "message raised_at"),
        ("admin", "polls/", "question choices audience opens_at"),
        ("admin", "polls/1/results/", "people choices"),
        ("admin", "users/", "username role"),
        ("partner", "referrals/", "text number status"),
    ]
    seen = []
    for user, path, fields in asked:
        answer = site.http.get(f"/api/v1/{path}", headers=logins[user]["headers"]).raise_for_status().json()
        entries = [
            {field: entry[field] for field in fields.split()} for entry in answer.get("results", [answer])
        ]
        assert entries, path
        seen.append({"user": user, "path": f"/api/v1/{path}", "entries": entries})
    return {"logins": logins, "gateway": gateway, "seen": seen}


def record(target, engine):
    with tempfile.TemporaryDirectory() as folder, FakeGateway() as outside:
        with Deployment(folder, engine == "postgresql", TRIAGE_COUNTRY="UG") as site:
            facts = use(site, outside)
            (target / f"{engine}.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n")
            (target / f"{engine}.zip").unlink(missing_ok=True)
            site.run("backup", target / f"{engine}.zip")
        if engine == "sqlite":  # The server has been killed, so its log and cache are as a crash leaves them.
            with tarfile.open(target / "data.tar.xz", "w:xz") as archive:
                archive.add(Path(folder, "data"), "data")


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    target.mkdir(exist_ok=True)
    for engine in ("sqlite", "postgresql"):
        record(target, engine)
