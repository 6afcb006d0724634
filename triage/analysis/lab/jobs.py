from triage.analysis.lab import experiments, predictions
from triage.analysis.lab.models import Experiment, Prediction
from triage.core.jobs import Queue, job
from triage.core.tasks import run_next


@job(Queue.SLOW, every=1)
def run_experiments() -> int:
    return run_next(Experiment.objects.all(), experiments.perform)


@job(Queue.SLOW, every=1)
def run_predictions() -> int:
    return run_next(Prediction.objects.all(), predictions.perform)
