"""What a release stored opens whole in every later one.

Each has a folder here, which `record.py` wrote: a data folder, a backup from each
database, its users' logins, and what the API gave them then. Beside it is a backup of the release's demo.
"""

import json
from contextlib import nullcontext
from email.utils import parsedate_to_datetime
from pathlib import Path

import pytest

from tests.support.harness import Deployment, Postgres, wait_until
from tests.support.installations import RELEASE, unpack_data_folder
from tests.triage.releases.record import ERASED, STOPPED, TWO_WAYS, code_at

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))


@pytest.mark.standalone
@pytest.mark.parametrize("backup", RELEASES, ids=lambda path: path.stem)
def test_a_releases_data_opens_whole(unstarted, backup):
    unstarted.run("restore", backup)
    unstarted.serve()
    for seen in json.loads(backup.with_suffix(".json").read_text()):
        now = list(unstarted.walk(seen["path"], {"Authorization": f"Bearer {seen['token']}"}))
        assert seen["results"]
        assert [{field: item[field] for field in seen["results"][0]} for item in now] == seen["results"]


def as_then(now, then):
    """`now`, without the fields that have been added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {field: as_then(now.get(field), then[field]) for field in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def check_whole(deployment, engine):
    recorded = (RELEASE / f"{engine}.json").read_text()
    codes = {entry["id"]: entry["sender"] for entry in json.loads(recorded)["seen"][0]["entries"]}
    # One person sent message 1 by SMS and message 2 by WhatsApp, and now has only the first code.
    facts = json.loads(recorded.replace(f'"{codes[2]}"', f'"{codes[1]}"'))
    http, logins = deployment.http, facts["logins"]
    admin = logins["admin"]["headers"]
    deployment.serve().settle()
    # For the same reason, message 2 gets the place that message 1 named.
    wait_until(lambda: http.get("/api/v1/messages/2/", headers=admin).json()["place"])
    for seen in facts["seen"]:
        for entry in seen["entries"]:
            if entry.get("id") == 2 and "place" in entry:
                entry["place"] = "Kotido"
        now = http.get(seen["path"], headers=logins[seen["user"]]["headers"]).raise_for_status().json()
        assert as_then(now.get("results", [now]), seen["entries"]) == seen["entries"], seen["path"]
    assert http.get("/api/v1/messages/5/", headers=admin).status_code == 404

    def sender_of_new_message(number):
        message = {"sender": number, "text": "the water is back"}
        http.post("/api/v1/messages/", json=message, headers=facts["gateway"]).raise_for_status()
        deployment.settle()
        newest = max(entry["id"] for entry in deployment.walk("/api/v1/messages/", admin))
        return http.get(f"/api/v1/messages/{newest}/sender/", headers=admin).json()

    opted_out = [sender_of_new_message(number)["opted_out"] for number in (TWO_WAYS, STOPPED, ERASED)]
    assert opted_out == [False, True, True]
    number = http.post("/api/v1/messages/1/sender/number/", json={"reason": "a check"}, headers=admin)
    assert number.json()["number"] == TWO_WAYS

    def submit(path, **form):
        http.get(path)
        return http.post(path, data=form | {"csrfmiddlewaretoken": http.cookies["csrftoken"]})

    first = submit("/login/", username="analyst", password=logins["analyst"]["password"])
    assert first.headers["Location"] == "/login/code/"
    server_time = parsedate_to_datetime(first.headers["Date"])  # The test has a clock of its own.
    submit("/login/code/", code=code_at(server_time.timestamp() + 30))
    assert http.get("/api/v1/messages/").is_success
    assert "Traceback" not in (deployment.folder / "log").read_text()


@pytest.mark.standalone
def test_a_releases_data_folder_opens_whole(unstarted):
    unpack_data_folder(unstarted)
    check_whole(unstarted, "sqlite")


@pytest.mark.standalone
@pytest.mark.parametrize(
    ("engine", "scaled"), [("sqlite", True), ("postgresql", True), ("postgresql", False)]
)
def test_a_releases_backup_opens_whole_on_either_database(tmp_path, scaled, engine):
    """The tests above cover SQLite's own data and backup."""
    # Embedded workers start sooner than Celery's.
    with (
        Postgres() if scaled else nullcontext() as postgres,
        Deployment(tmp_path, DATABASE_URL=postgres.url if scaled else "") as deployment,
    ):
        deployment.run("restore", RELEASE / f"{engine}.zip")
        check_whole(deployment, engine)
