from ingest.id_lists import id_list
from ingest.models import Sender
from triage.categories.access.visibility import held_among
from triage.categories.models import State
from triage.categories.reading.batch import Batch


def set_blocked_senders_aside(batch: Batch) -> None:
    senders = Sender.objects.filter(pk__in=id_list(entry.message.sender_id for entry in batch.entries))
    blocked = set(senders.filter(blocked=True).values_list("pk", flat=True))
    if not blocked:
        return
    theirs = [entry for entry in batch.entries if entry.message.sender_id in blocked]
    # An imported or typed message can be held before it is read, and cleared staff must still see it.
    held = held_among(entry.pk for entry in theirs)
    for entry in theirs:
        if entry.pk not in held:
            entry.state = State.SPAM
