import gc
import sys
import weakref

from ingest.models import Message
from triage.categories.models import Entry
from triage.core.heap import MOST_NEW_BLOCKS, collect_if_grown


def leave_an_old_cycle():
    entry = Entry(message=Message(pk=1, text="no water"))
    gc.collect()  # As happens while a batch is read. It moves the pair to the oldest generation.
    return weakref.ref(entry)


def test_finished_batches_are_freed_once_the_heap_has_grown():
    entry = leave_an_old_cycle()
    blocks = collect_if_grown(sys.getallocatedblocks())
    assert entry() is not None

    grown = [object() for _ in range(2 * MOST_NEW_BLOCKS)]
    assert collect_if_grown(blocks) > blocks + len(grown) / 2
    assert entry() is None


def test_growth_counts_from_the_smallest_size_since_the_last_collection():
    before = sys.getallocatedblocks() + 10 * MOST_NEW_BLOCKS
    assert collect_if_grown(before) < before - 9 * MOST_NEW_BLOCKS
