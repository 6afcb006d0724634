from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from ingest.intake import Incoming, store
from ingest.models import Message, Outgoing
from ingest.outbox import queue_text
from triage import environment

TOKEN = "a-token-of-twenty-characters"


@pytest.fixture
def backlog(receive):
    receive("one", "two")
    (stored,) = store(None, [Incoming(text="three")])
    Message.objects.filter(pk=stored.id).update(received_at=timezone.now() - timedelta(minutes=5))


@pytest.mark.parametrize(("configured", "sent"), [("", ""), (TOKEN, ""), (TOKEN, "wrong")])
def test_metrics_need_their_token(db, client, monkeypatch, configured, sent):
    monkeypatch.setattr(environment, "METRICS_TOKEN", configured)
    assert client.get("/metrics", headers={"Authorization": f"Bearer {sent}"}).status_code == 401


def test_metrics_give_intake_backlog_and_outbox(backlog, client, monkeypatch):
    monkeypatch.setattr(environment, "METRICS_TOKEN", TOKEN)
    text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).content.decode()
    values = {
        each.name: each.samples[0].value for each in text_string_to_metric_families(text) if each.samples
    }
    assert (values["triage_messages"], values["triage_backlog_messages"], values["triage_outbox_texts"]) == (
        3,
        1,
        0,
    )
    assert values["triage_oldest_unscored_seconds"] >= 300


def test_the_outbox_count_reveals_no_restricted_case(make_category, receive, line, client, monkeypatch):
    def queued():
        text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
        (texts,) = (
            each for each in text_string_to_metric_families(text) if each.name == "triage_outbox_texts"
        )
        return sum(sample.value for sample in texts.samples)

    monkeypatch.setattr(environment, "METRICS_TOKEN", TOKEN)
    ordinary, report = Message.objects.filter(pk__in=receive("we need seeds", "I was raped")).order_by("pk")
    for purpose in Outgoing.Purpose:
        queue_text(ordinary.sender, "Hello", purpose)
    queue_text(report.sender, "We will call you", in_reply_to=report)
    assert queued() == 5
    make_category("abuse", "raped", restricted=True)
    assert queued() == 1


def test_staff_see_a_banner_while_the_worker_is_behind(backlog, make_user, pages, work):
    client = pages(make_user())
    assert b"An admin should check the worker" in client.get("/type-in/").content
    work()
    assert b"An admin should check the worker" not in client.get("/type-in/").content
