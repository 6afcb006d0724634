from triage.core.jobs import Lane, job
from triage.detection.places.placing import sweep_step


@job(Lane.SLOW, every=2)
def place_old_messages() -> int:
    return sweep_step()
