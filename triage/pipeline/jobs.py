from triage.categories.backlog import BATCH_SIZE
from triage.core.jobs import Queue, job
from triage.pipeline.batches import triage_batch


# A batch of ten costs little more than a batch of one, so a steady stream is left to gather.
@job(Queue.FAST, every=0.4, shared=True, full=BATCH_SIZE, app="categories")
def triage_new_messages() -> int:
    return triage_batch()
