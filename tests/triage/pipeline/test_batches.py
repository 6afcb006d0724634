import pytest

from ingest.gateways import add_gateway
from ingest.intake import Incoming, store
from triage.categories.backlog import BATCH_SIZE
from triage.pipeline import batches, sharing
from triage.pipeline.steps import STEPS

pytestmark = pytest.mark.django_db


@pytest.fixture
def read():
    """The texts of each batch that has been read."""
    texts = []
    STEPS.insert(0, lambda batch: texts.append([entry.message.text for entry in batch.entries]))
    yield texts
    del STEPS[0]


def test_a_live_message_is_read_before_an_import_and_makes_its_batches_smaller(read, monkeypatch):
    monkeypatch.setattr(batches, "MOST_IMPORTED_ON_A_BUSY_LINE", 2)
    store(None, [Incoming("one"), Incoming("two"), Incoming("three")], "import")
    store(add_gateway("line"), [Incoming("live")])
    assert batches.triage_batch() >= BATCH_SIZE
    assert batches.triage_batch() == 1
    assert read == [["live"], ["one", "two"], ["three"]]


def test_long_texts_make_a_batch_smaller(read, monkeypatch):
    monkeypatch.setattr(batches, "MOST_CHARACTERS", 10)
    store(None, [Incoming("no water at all"), Incoming("no food"), Incoming("no soap"), Incoming("ok")])
    while batches.triage_batch() >= BATCH_SIZE:
        pass
    assert read == [["no water at all"], ["no food", "no soap"], ["ok"]]


def test_two_readers_divide_the_senders_and_the_first_takes_what_the_second_leaves(read):
    texts = [f"{sender} {turn}" for turn in "ab" for sender in ("+256772000001", "+256772000002", "")]
    store(None, [Incoming(text, text[:-2]) for text in texts], "import")
    with sharing.taking_second_half():
        while batches.triage_batch():
            pass
    batches.triage_batch()
    first, rest = read
    assert sorted(first + rest) == sorted(texts)
    assert {text[:-2] for text in first} & {text[:-2] for text in rest} == {""}


def test_a_second_reader_starts_only_for_a_large_import_on_a_quiet_line(monkeypatch, settings):
    settings.REDIS_URL = ""
    monkeypatch.setattr(sharing, "usable_cores", lambda: 2)
    monkeypatch.setattr(sharing, "FEWEST_BYTES", 0)
    store(None, [Incoming("old")] * 8, "import")
    assert not sharing.second_reader_is_due()
    monkeypatch.setattr(sharing, "FEWEST_WAITING", 4)
    assert sharing.second_reader_is_due()
    store(add_gateway("line"), [Incoming("live")])
    assert not sharing.second_reader_is_due()
