from datetime import UTC, date, datetime, time

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from ingest import pacing
from ingest.languages import message_languages
from ingest.models import Gateway, Message
from ingest.regional import home_country, local_zone
from triage.accounts.models import AuditEvent
from triage.core.jobs import Job, Queue
from triage.core.models import RegionalSettings
from triage.core.regional import store_served_settings, store_settings
from triage.detection.alerts.models import Shift
from triage.governance.protection.retention import today
from triage.outreach.digests.models import Digest

URL = "/api/v1/regional-settings/"
LATE_EVENING = datetime(2026, 6, 10, 22, 30, tzinfo=UTC)  # It is the next day in Kampala.


@pytest.fixture
def boss(api, make_user):
    return api(make_user("admin"))


def test_the_page_sets_all_three_as_people_type_them(make_user, pages, boss):
    typed = {"languages": "EN, swa fr,", "country": "ug", "time_zone": "kampala"}
    stored = {"languages": ["en", "sw", "fr"], "country": "UG", "time_zone": "Africa/Kampala"}
    for _again in range(2):
        assert boss.patch(URL, typed, format="multipart").json() == stored | {"set_by_environment": []}
    assert AuditEvent.objects.filter(action="settings changed").count() == 1
    assert "en, sw, fr · UG · Africa/Kampala" in pages(make_user("admin")).get("/start/").text
    assert boss.patch(URL, {"country": ""}, format="multipart").json()["country"] == ""


@pytest.mark.parametrize(
    "wrong", [{"languages": []}, {"languages": ["Swahili"]}, {"country": "UK"}, {"time_zone": "../Kampala"}]
)
def test_a_wrong_value_changes_nothing(boss, wrong):
    assert "such as" in boss.patch(URL, {"country": "UG"} | wrong).json()["detail"]
    assert not RegionalSettings.objects.exists()


def test_the_environment_wins_and_serve_stores_it(boss, pages, make_user, settings, monkeypatch):
    store_settings(country="UG", time_zone="Africa/Kampala")
    monkeypatch.setenv("TRIAGE_TIME_ZONE", settings.TIME_ZONE)
    assert "TRIAGE_TIME_ZONE is set" in boss.patch(URL, {"time_zone": "Asia/Dhaka"}).json()["detail"]
    assert "TRIAGE_TIME_ZONE is set" in pages(make_user("admin")).get("/regional-settings/").text
    assert boss.patch(URL, {"time_zone": "UTC", "languages": ["fr"]}).json()["time_zone"] == "UTC"
    store_served_settings()
    monkeypatch.delenv("TRIAGE_TIME_ZONE")
    assert (message_languages(), home_country(), local_zone().key) == (["fr"], "UG", "UTC")


def test_intake_follows_another_process_soon_and_seldom_asks(client, line, wait):
    def post(text):
        message, headers = {"sender": "0772 123456", "text": text}, {"Authorization": f"Bearer {line.secret}"}
        answer = client.post("/api/v1/messages/", message, "application/json", headers=headers)
        return Message.objects.get(pk=answer.json()["id"]).sender.number

    post("one")
    RegionalSettings.objects.create(pk=1, country="UG")
    with CaptureQueriesContext(connection) as queries:
        post("two")
    assert not any("regionalsettings" in query["sql"] for query in queries)
    wait(seconds=2)
    assert post("three") == "+256772123456"


def test_the_zone_reaches_filters_exports_pacing_retention_and_the_rota(boss, receive, time_machine):
    time_machine.move_to(LATE_EVENING.timestamp())
    receive("no water", received_at=LATE_EVENING)
    store_settings(time_zone="Africa/Kampala")
    assert today() == date(2026, 6, 11)
    assert pacing.spent_today(Gateway(spent_on=date(2026, 6, 11), spent=3), on_alerts=False) == 3
    assert Shift(days=[3], starts=time(1), ends=time(2)).covers(LATE_EVENING)
    (found,) = boss.get("/api/v1/messages/?since=2026-06-11").json()["results"]
    assert datetime.fromisoformat(found["received_at"]) == LATE_EVENING
    assert b"2026-06-11 01:30:00+03:00" in boss.get("/api/v1/export/").getvalue()


def test_a_job_runs_in_the_stored_zone(transactional_db):
    store_settings(time_zone="Africa/Kampala")
    seen = []
    Job("test", lambda: seen.append(timezone.get_current_timezone_name()), Queue.SLOW, 1, True, 1).run()
    assert seen == ["Africa/Kampala"]


def test_so_does_a_command(deployment, tmp_path):
    deployment.script(
        "from triage.core.regional import store_settings\n"
        "store_settings(country='UG', time_zone='Africa/Kampala')"
    )
    (tmp_path / "old.csv").write_text("sender,date,text\n0772123456,2026-03-14 18:30,no water\n")
    deployment.run("import_messages", tmp_path / "old.csv")
    shown = deployment.script(
        "from ingest.models import Message\nfrom django.utils.timezone import localtime\n"
        "message = Message.objects.get()\nprint(message.sender.number, localtime(message.received_at))"
    )
    assert shown.strip() == "+256772123456 2026-03-14 18:30:00+03:00"


def test_a_digest_keeps_its_local_hour(boss, line):
    boss.post("/api/v1/digests/", {"address": "+256772555000"})
    before = Digest.objects.get().due_at
    boss.patch(URL, {"time_zone": "Africa/Kampala"})
    assert Digest.objects.get().due_at == before.replace(hour=before.hour - 3)


def test_a_stop_from_before_the_country_was_set_still_holds(boss, receive):
    receive("STOP", sender="0772123456")
    boss.patch(URL, {"country": "UG"})
    (pk,) = receive("hello", sender="0772123456")
    sender = Message.objects.get(pk=pk).sender
    assert (sender.number, sender.opted_out) == ("+256772123456", True)
