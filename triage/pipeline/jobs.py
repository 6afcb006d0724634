from triage.categories.backlog import BATCH_SIZE
from triage.core.jobs import Queue, job
from triage.pipeline.batches import triage_batch
from triage.pipeline.second_reader import run_second_reader
from triage.pipeline.sharing import second_reader_is_due


# A batch of ten costs little more than a batch of one, so a steady stream is left to gather.
@job(Queue.FAST, every=0.4, shared=True, full=BATCH_SIZE, app="categories")
def triage_new_messages() -> int:
    return triage_batch()


@job(Queue.FAST, every=2)
def help_with_import() -> None:
    if second_reader_is_due():
        run_second_reader()
