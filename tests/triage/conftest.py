import pytest

from tests.support.gazetteers import load_districts
from triage.cli import run_command
from triage.fields.models import Field
from triage.fields.ready_made import READY_MADE


@pytest.fixture
def admin(make_user):
    return make_user("admin")


@pytest.fixture
def supervisor(make_user):
    return make_user("supervisor")


@pytest.fixture
def water(make_category):
    return make_category("water", "water")


@pytest.fixture
def abuse(make_category):
    return make_category("abuse", "raped", restricted=True)


@pytest.fixture
def ready_made(db):
    """A test that empties the database takes away what the migration added."""
    return {
        slug: Field.objects.get_or_create(slug=slug, defaults=definition)[0]
        for slug, definition in READY_MADE.items()
    }


@pytest.fixture
def districts(db):
    return load_districts()


@pytest.fixture
def command(monkeypatch, capsys):
    """`command(name, …)` runs it in this process, on the test's database, and gives what it printed."""
    monkeypatch.setattr("triage.core.startup.open_database", lambda: None)

    def run(name, *arguments):
        run_command(name, list(map(str, arguments)))
        return capsys.readouterr().out

    return run


@pytest.fixture
def listed(api):
    """`listed(user, category="water")` is the ids that the API lists for those filters, in order."""

    def ids_for(user, **filters):
        answer = api(user).get("/api/v1/messages/", filters)
        assert answer.status_code == 200, answer.content
        return [message["id"] for message in answer.json()["results"]]

    return ids_for


@pytest.fixture
def decide(api):
    def post(user, action, *messages, **fields):
        return api(user).post("/api/v1/decisions/", {"action": action, "messages": messages, **fields})

    return post
