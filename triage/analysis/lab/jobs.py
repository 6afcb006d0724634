from triage.analysis.lab.experiments import perform
from triage.analysis.lab.models import Experiment
from triage.core.jobs import Queue, job
from triage.core.tasks import run_next


@job(Queue.SLOW, every=1)
def run_experiments() -> int:
    return run_next(Experiment.objects.all(), perform)
