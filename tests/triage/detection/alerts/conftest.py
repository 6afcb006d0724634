import itertools

import pytest

from ingest.models import Outgoing
from triage.detection.alerts import rota


@pytest.fixture
def duty(make_user, line):
    """`duty()` is a new member of staff with a phone, on duty at all hours."""
    numbers = itertools.count(100)

    def put_on_duty(category=None, level=1, cleared=(), **fields):
        user = make_user(**fields)
        user.categories.add(*cleared)
        rota.set_contact(user, user, f"+256700000{next(numbers)}")
        rota.add_shift(user, user, category, level=level, days=list(range(7)))
        return user

    return put_on_duty


@pytest.fixture
def texts(work, stopped_clock):
    """`texts(user)` runs the alert jobs, and gives the texts queued for that person so far."""

    def queued_for(user):
        work("alerts")
        return list(
            Outgoing.objects.filter(sender=user.contact.phone).order_by("pk").values_list("text", flat=True)
        )

    return queued_for


@pytest.fixture
def wait(wait, work):
    """`wait(minutes)` runs the alert jobs, moves the clock on, and runs them again."""

    def move_on(minutes):
        work("alerts")
        wait(minutes=minutes)
        work("alerts")

    return move_on
