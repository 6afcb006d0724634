from ingest.models import Sender
from triage.categories.models import Restriction, State
from triage.categories.reading.batch import Batch


def set_blocked_senders_aside(batch: Batch) -> None:
    senders = Sender.objects.filter(pk__in={entry.message.sender_id or 0 for entry in batch.entries})
    blocked = set(senders.filter(blocked=True).values_list("pk", flat=True))
    theirs = [entry for entry in batch.entries if entry.message.sender_id in blocked]
    # An imported or typed message can be held before it is read, and cleared staff must still see it.
    holds = Restriction.objects.filter(message__in=[entry.pk for entry in theirs], released=False)
    held = set(holds.values_list("message", flat=True))
    for entry in theirs:
        if entry.pk not in held:
            entry.state = State.SPAM
