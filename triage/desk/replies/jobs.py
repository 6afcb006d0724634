from contextlib import suppress

from ingest.models import Message, Outgoing, PendingMerge
from ingest.outbox import queue_text
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.restrictions import restrict_follow_ups
from triage.categories.access.visibility import held_among
from triage.categories.matrix.ledger import changing, touch
from triage.core.jobs import Queue, job
from triage.desk.inbox.cases.owners import follow_access
from triage.desk.inbox.languages import language_of
from triage.desk.replies.models import Acknowledgement, AcknowledgementPolicy
from triage.desk.replies.placeholders import fill

STEP = 50


@job(Queue.FAST, every=2)
def queue_acknowledgements() -> int:
    waiting = Acknowledgement.objects.filter(owed_for__isnull=False)
    owed = list(waiting.select_related("sender", "owed_for__entry__place")[:STEP])
    policy = AcknowledgementPolicy.load() if owed else None
    held = held_among(item.owed_for_id for item in owed)
    for item in owed:
        if policy and policy.enabled and (message := item.owed_for) and message.pk not in held:
            # The outbox refuses those who opted out, must not be texted, or have a confirmed hold by now.
            with suppress(InputError):
                text, key = fill(policy.text_in(language_of(message)), message), f"acknowledge {message.pk}"
                queue_text(item.sender, text, Outgoing.Purpose.AUTOMATIC, in_reply_to=message, key=key)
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
                follow_access(barred)
            PendingMerge.objects.filter(pk__in=pending).delete()
    return len(pending)
