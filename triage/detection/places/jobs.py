from triage.core.jobs import Queue, job
from triage.detection.places.placing import sweep_step


@job(Queue.SLOW, every=2)
def place_old_messages() -> int:
    return sweep_step()
