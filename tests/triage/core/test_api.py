import io
import subprocess
import sys

import pytest
from django.core.management import call_command
from django.db import OperationalError
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from benchmarks.harness import ROOT
from triage.categories import views


def test_the_schema_is_valid_and_has_intake():
    GENERATOR_STATS.reset()
    schema = SchemaGenerator().get_schema(public=True)
    validate_schema(schema)
    assert not GENERATOR_STATS
    assert {"get", "post"} == schema["paths"]["/api/v1/messages/"].keys()


def test_models_and_migrations_agree(db):
    call_command("makemigrations", "--check", "--dry-run", stdout=io.StringIO())


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"\xff",
        b"[" * 100_000,
        b'{"text": "\\ud800"}',
        b'{"text": "\\u0000"}',
        b"9" * 5000,
        b" " * 11_000_000,
    ],
    ids=["cut off", "a list", "not UTF-8", "nested", "half a pair", "NUL", "a long number", "too large"],
)
def test_a_bad_body_gets_one_clear_line(make_user, api, body):
    answer = api(make_user()).post("/api/v1/reports/", body, content_type="application/json")
    assert answer.status_code == 400
    assert isinstance(answer.json()["detail"], str)


def test_a_list_is_walked_by_its_next_links(make_category, make_user, api):
    names = [make_category(f"c{number}").name for number in range(5)]
    client, url, seen = api(make_user()), "/api/v1/categories/?limit=2", []
    while url:
        page = client.get(url).json()
        seen, url = seen + [category["name"] for category in page["results"]], page["next"]
    assert seen == names


def test_a_database_that_is_down_is_a_503(client, monkeypatch):
    def fail():
        raise OperationalError

    monkeypatch.setattr(views, "pending_count", fail)
    assert client.get("/healthz").status_code == 503


@pytest.mark.standalone
@pytest.mark.parametrize(
    ("start", "unwanted"),
    [
        ("import triage.wsgi", {"sklearn", "symspellpy", "wordfreq", "onnxruntime", "nltk", "celery"}),
        ("from triage import cli; cli.print_overview()", {"django", "numpy", "rich"}),
    ],
    ids=["web", "help"],
)
def test_start_up_loads_nothing_heavy(start, unwanted, monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "triage.settings")
    script = f"{start}; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert not unwanted & set(loaded.stdout.splitlines()[-1].split())


@pytest.mark.standalone
def test_a_bad_setting_is_named(deployment):
    deployment.environment["TRIAGE_TIME_ZONE"] = "Kampala"
    done = deployment.run("add_category", "water", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "TRIAGE_TIME_ZONE" in done.stderr
