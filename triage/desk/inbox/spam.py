from ingest.models import Sender
from triage.categories.models import State
from triage.categories.reading.batch import Batch


def set_blocked_senders_aside(batch: Batch) -> None:
    senders = Sender.objects.filter(pk__in={entry.message.sender_id or 0 for entry in batch.entries})
    blocked = set(senders.filter(blocked=True).values_list("pk", flat=True))
    for entry in batch.entries:
        if entry.message.sender_id in blocked:
            entry.state = State.SPAM
