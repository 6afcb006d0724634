from triage.core.jobs import Lane, job
from triage.core.tasks import run_next
from triage.lab.experiments import perform
from triage.lab.models import Experiment


@job(Lane.SLOW, every=1)
def run_experiments() -> int:
    return run_next(Experiment.objects.all(), perform)
