import gc
import itertools
import os

import httpx
import pytest
from django.db import connection
from django.test import Client
from rest_framework.test import APIClient

from ingest.gateways import add_gateway
from ingest.intake import Incoming, store
from ingest.models import Message
from lexicons.keywords import Keyword
from tests.support.fake_gateway import FakeGateway
from tests.support.harness import Deployment, MissingProgramError, find_browser, wait_until
from tests.support.installations import migrated
from triage.accounts.models import User
from triage.accounts.tokens import issue_token
from triage.categories.catalogue import ensure_category
from triage.categories.keywords import edit_keywords
from triage.core.jobs import all_jobs
from triage.core.schema_changes import apply_migrations, drop_tables

BROWSER_PATIENCE_MS = 60_000

pytest_plugins = ["tests.support.repeatable"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that has no database, or is about the browser, need not run again on the other database."""
    for item in items:
        uses_database = {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker(
            "django_db"
        )
        if "browse" in item.fixturenames or not uses_database:
            item.add_marker(pytest.mark.standalone)


@pytest.fixture(scope="session", autouse=True)
def rare_collections():
    """As in the server. The collector would otherwise walk every collected test again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    """A test whose server or browser is absent is skipped, but never in CI."""
    report = yield
    if call.excinfo and call.excinfo.errisinstance(MissingProgramError) and not os.environ.get("CI"):
        report.outcome, report.longrepr = "skipped", (*report.location[:2], str(call.excinfo.value))
    elif report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """The tests' database is made as a new installation's is, which is far quicker than migrating."""
    with django_db_blocker.unblock():
        drop_tables(connection.introspection.table_names())
        apply_migrations()


@pytest.fixture
def make_user(db):
    numbers = itertools.count(1)

    def make(role="analyst", categories=(), **fields):
        fields = {"username": f"{role}{next(numbers)}", "is_limited": bool(categories), **fields}
        user = User.objects.create(role=role, **fields)
        for category in categories:
            category.members.add(user)
        return user

    return make


@pytest.fixture
def api():
    """`api(user)` is an API client with that user's token."""

    def client_for(user):
        client = APIClient(headers={"Authorization": f"Bearer {issue_token(user, 'test')}"})
        client.default_format = "json"
        return client

    return client_for


@pytest.fixture
def pages():
    """`pages(user)` is a client logged in as that user."""

    def client_for(user):
        client = Client()
        client.force_login(user)
        return client

    return client_for


@pytest.fixture
def work(db):
    """`work()` runs the main job's background steps until none has more to do; name other apps' too."""

    def run(*apps):
        steps = [job.step for name, job in all_jobs().items() if name.split(".")[0] in ("categories", *apps)]
        while sum(step() or 0 for step in steps):
            pass

    return run


@pytest.fixture
def make_category(db):
    def make(name, *keywords, restricted=False):
        category = ensure_category(None, name, restricted=restricted)
        edit_keywords(None, category, [Keyword(word) if isinstance(word, str) else word for word in keywords])
        return category

    return make


@pytest.fixture
def receive(work):
    """`receive(text, …)` stores and triages messages, and gives their ids. A keyword sets a field of all."""
    senders = itertools.count(100_000)

    def take(*texts, received_at=None, **fields):
        incoming = [Incoming(text=text, **{"sender": f"+256772{next(senders)}", **fields}) for text in texts]
        ids = [stored.id for stored in store(None, incoming)]
        if received_at:
            Message.objects.filter(pk__in=ids).update(received_at=received_at)
        work()
        return ids

    return take


@pytest.fixture
def fake():
    """A server of our own that stands for whatever the product would call."""
    with FakeGateway() as server:
        yield server


@pytest.fixture
def line(db, fake):
    """A gateway that can send. Texts stay in the outbox unless a test runs its jobs."""
    return add_gateway("line", options={"send_url": fake.url})


@pytest.fixture
def deployment(tmp_path):
    """An empty embedded installation, driven through `manage.py`."""
    with migrated(tmp_path) as installed:
        yield installed


@pytest.fixture
def unstarted(tmp_path):
    """An embedded installation in which no command has run, so it has no database and no key."""
    with Deployment(tmp_path) as installed:
        yield installed


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    path = find_browser()
    expect.set_options(timeout=BROWSER_PATIENCE_MS)
    with sync_playwright() as playwright:
        # Pages here live too briefly to repay the optimising compilers.
        flags = "--js-flags=--no-turbofan --no-maglev --min-semi-space-size=32 --single-threaded-gc"
        yield playwright.chromium.launch(executable_path=path, args=[flags])


@pytest.fixture
def site(live_server, transactional_db, monkeypatch):
    """The live server's address. Its requests end before the database is emptied under them."""
    sockets = []
    monkeypatch.setattr(
        live_server.thread.httpd, "verify_request", lambda new, _: sockets.append(new) or True
    )
    yield live_server.url
    # Connections are accepted in order, so none is still to come after this one.
    httpx.get(f"{live_server.url}/static/core/icon.svg", verify=False, trust_env=False, timeout=None)
    wait_until(lambda: all(each.fileno() == -1 for each in sockets))


@pytest.fixture
def browse(chromium, site, pages):
    """`browse(user, path)` is a browser tab, logged in. A script error or a blocked script fails the test."""
    contexts, errors = [], []

    def open_tab(user, path="/", **options):
        context = chromium.new_context(base_url=site, **options)
        context.set_default_timeout(BROWSER_PATIENCE_MS)
        contexts.append(context)
        if user:
            session = pages(user).cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": site}])
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        tab.goto(path)
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert not errors
