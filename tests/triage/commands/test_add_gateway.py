import json
from functools import partial

import pytest

from ingest.models import Gateway, Message
from lexicons.errors import InputError


@pytest.fixture
def run(db, command):
    return partial(command, "add_gateway")


def test_the_printed_address_and_secret_work(run, client):
    printed = json.loads(run("line", "--kind", "json", "--json"))
    headers = {"Authorization": f"Bearer {printed['secret']}"}
    client.post(printed["url"], {"sender": None, "text": "flood"}, "application/json", headers=headers)
    assert Message.objects.get().gateway.name == "line"


def test_kannels_address_comes_with_its_escapes(run):
    printed = run("line", "--kind", "kannel", "--secret", "our-own", "--option", "username=a=b")
    assert "/our-own/?I=%I&p=%p&P=%P&b=%b&c=%c&C=%C&T=%T&u=%u" in printed
    assert Gateway.objects.get().options == {"username": "a=b"}


@pytest.mark.parametrize("arguments", [["--kind", "pigeon"], ["--kind", "json", "--option", "token"]])
def test_a_mistake_adds_nothing(run, arguments):
    with pytest.raises(InputError):
        run("line", *arguments)
    assert not Gateway.objects.exists()
