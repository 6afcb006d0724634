import io

import pytest
from django.core.management import call_command
from django.db import OperationalError
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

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


def test_a_database_that_is_down_is_a_503(db, client, monkeypatch):
    def fail():
        raise OperationalError

    monkeypatch.setattr(views, "pending_count", fail)
    assert client.get("/healthz").status_code == 503
