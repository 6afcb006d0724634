import pytest

from ingest import refusals
from ingest.adapters.registry import ADAPTERS
from ingest.gateways import add_gateway
from ingest.intake import Incoming, store
from ingest.models import Message


@pytest.fixture
def connect(db, fake, settings, monkeypatch):
    """`connect(kind, options)` adds a Ugandan gateway whose API is the fake one, never the real service."""
    settings.PUBLIC_URL = "https://sms.example.org"
    monkeypatch.setattr(refusals, "WRITE_EVERY_SECONDS", 0)

    def add(kind="json", options=None, name="", **fields):
        address = {
            option.name: fake.url for option in ADAPTERS[kind].asks_for if option.name.endswith("_url")
        }
        fields = {"country": "UG", "per_minute": 100_000, **fields}
        return add_gateway(name or kind, kind, options={**(options or {}), **address}, **fields)

    return add


@pytest.fixture
def gateway(connect):
    return connect()


@pytest.fixture
def hear(gateway):
    """`hear(text)` is a stored message."""

    def take(text="No water", sender="+256772123456", through=gateway, **fields):
        return Message.objects.get(pk=store(through, [Incoming(text, sender, **fields)])[0].id)

    return take
