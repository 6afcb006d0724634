import argparse
import json

import pytest

from ingest.models import Gateway, Message
from lexicons.errors import InputError
from triage.commands import add_gateway


@pytest.fixture
def run(db, capsys):
    def command(*arguments):
        parser = argparse.ArgumentParser()
        add_gateway.add_arguments(parser)
        add_gateway.run(parser.parse_args(arguments))
        return capsys.readouterr().out

    return command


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
