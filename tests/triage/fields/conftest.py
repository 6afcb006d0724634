import itertools

import pytest
from django.test import Client

from ingest.gateways import add_gateway
from triage.fields.values import plain, values_of


@pytest.fixture
def post(ready_made, work):
    """`post(text, sex="F")` sends a message by the JSON gateway, triages it, and gives its id."""
    client = Client(headers={"Authorization": f"Bearer {add_gateway('json').secret}"})
    senders = itertools.count(200_000)

    def send(text="no water", *, sender="", message=(), **fields):
        body = {
            "sender": f"+256772{next(senders)}" if sender == "" else sender,
            "text": text,
            "fields": fields,
        }
        answer = client.post("/api/v1/messages/", body | dict(message), "application/json")
        assert answer.status_code in (200, 201), answer.content
        work()
        return answer.json()["id"]

    return send


@pytest.fixture
def shown(supervisor):
    return lambda pk, user=supervisor: plain(values_of(user, [pk])[pk])


@pytest.fixture
def cleared(make_user, abuse):
    return make_user("supervisor", [abuse], is_limited=False)


@pytest.fixture
def set_fields(api):
    return lambda user, pk, **fields: api(user).put(f"/api/v1/messages/{pk}/fields/", {"fields": fields})
