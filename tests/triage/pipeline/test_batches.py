import pytest

from ingest.intake import Incoming, store
from triage.categories.backlog import BATCH_SIZE
from triage.pipeline import batches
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
    store(None, [Incoming("live")])
    assert batches.triage_batch() >= BATCH_SIZE
    assert batches.triage_batch() == 1
    assert read == [["live"], ["one", "two"], ["three"]]


def test_long_texts_make_a_batch_smaller(read, monkeypatch):
    monkeypatch.setattr(batches, "MOST_CHARACTERS", 10)
    store(None, [Incoming("no water at all"), Incoming("no food"), Incoming("no soap"), Incoming("ok")])
    while batches.triage_batch() >= BATCH_SIZE:
        pass
    assert read == [["no water at all"], ["no food", "no soap"], ["ok"]]
