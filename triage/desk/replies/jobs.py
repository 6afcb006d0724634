from contextlib import suppress

from ingest.models import Message, Outgoing, PendingMerge
from ingest.outbox import queue_text
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.restrictions import restrict_follow_ups
from triage.categories.matrix.ledger import changing, touch
from triage.core.jobs import Queue, job
from triage.desk.inbox.ownership import return_to_queues
from triage.desk.replies.models import Acknowledgement, AcknowledgementPolicy

STEP = 50


@job(Queue.FAST, every=2)
def queue_acknowledgements() -> int:
    owed = list(
        Acknowledgement.objects.filter(owed_for__isnull=False).select_related("sender", "owed_for")[:STEP]
    )
    policy = AcknowledgementPolicy.load() if owed else None
    for item in owed:
        if policy and policy.enabled:
            # The outbox refuses those who opted out, must not be texted, or have a confirmed hold by now.
            with suppress(InputError):
                key = f"acknowledge {item.owed_for_id}"
                queue_text(
                    item.sender, policy.text, Outgoing.Purpose.AUTOMATIC, in_reply_to=item.owed_for, key=key
                )
        Acknowledgement.objects.filter(pk=item.pk).update(owed_for=None)
    return len(owed)


@job(Queue.FAST, every=2)
def join_conversations() -> int:
    """After senders merge, an active hold or a bar of one covers the messages of the others."""
    pending = dict(PendingMerge.objects.values_list("pk", "sender")[:STEP])
    if pending:
        with changing():
            theirs = Message.objects.filter(sender__in=pending.values(), entry__isnull=False)
            touch(theirs.values_list("pk", flat=True))  # This updates their sender in the matrix.
            restrict_follow_ups(list(theirs))
            for barred in User.objects.filter(bars__sender__in=pending.values()).distinct():
                return_to_queues(barred)
            PendingMerge.objects.filter(pk__in=pending).delete()
    return len(pending)
