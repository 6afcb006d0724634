from triage.core.jobs import Queue, job
from triage.core.tasks import run_next
from triage.detection.screening import encoders
from triage.detection.screening.models import EncoderDownload


@job(Queue.SLOW, every=2)
def download_encoder() -> int:
    return run_next(EncoderDownload.objects.all(), encoders.perform)
