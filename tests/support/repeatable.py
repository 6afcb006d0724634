"""What makes a test do the same on any day, on any machine, and after any other test."""

import pkgutil
import time
from datetime import UTC, datetime, timedelta
from importlib import import_module

import hypothesis
import numpy as np
import pytest
from django.core.cache import caches
from django.utils import timezone, translation

from ingest import gateways, journal, refusals, regional
from triage.categories import jobs
from triage.categories.learning import scores, search
from triage.categories.reading import message_language
from triage.categories.screen import screening
from triage.detection.alerts import scoring

START = datetime(2026, 6, 10, 10, tzinfo=UTC)

hypothesis.settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("repeatable")


def pytest_collection_finish(session):
    """Hypothesis draws on the literals in those of our modules that are imported, so all are imported first.

    Otherwise its examples would depend on the tests that ran before.
    """
    if any(hypothesis.is_hypothesis_test(item.obj) for item in session.items):
        for package in ("lexicons", "ranking", "ingest", "triage"):
            for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
                if module.name != "triage.wsgi":  # It opens the database.
                    import_module(module.name)


@pytest.fixture(autouse=True)
def clock_far_from_midnight(time_machine):
    """It runs on from START. Programs that a test starts keep the real time."""
    time_machine.move_to(START.timestamp())


@pytest.fixture
def stopped_clock(time_machine):
    """For what depends on seconds, which a busy machine can lose at any point."""
    time_machine.move_to(time.time(), tick=False)


@pytest.fixture
def wait(stopped_clock, time_machine):
    """`wait(hours=2)` moves the clock on, and nothing else does."""
    return lambda **span: time_machine.shift(timedelta(**span))


@pytest.fixture(autouse=True)
def seeded_samples(monkeypatch):
    monkeypatch.setattr(np.random, "default_rng", lambda seed=0, make=np.random.default_rng: make(seed))


@pytest.fixture(autouse=True)
def fresh_process():
    """Ids and times repeat from test to test, so nothing may be remembered by them."""
    translation.deactivate()  # A request leaves its language and time zone active.
    timezone.deactivate()
    jobs._rest.until = 0
    journal.path().unlink(missing_ok=True)
    for memory in (
        caches["local"],
        gateways._remembered,
        regional._remembered,
        refusals._written_at,
        refusals._unwritten,
    ):
        memory.clear()
    for cached in (scoring._model, screening._stored_screen, scores._stored_model, search._usage):
        cached.cache_clear()
    message_language.detector_for.cache_clear()
