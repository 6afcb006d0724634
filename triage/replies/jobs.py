from contextlib import suppress

from ingest.models import Outgoing
from ingest.outbox import queue_text
from lexicons.errors import InputError
from triage.core.jobs import Lane, job
from triage.replies.models import Acknowledgement, AcknowledgementPolicy

STEP = 50


@job(Lane.FAST, every=2)
def queue_acknowledgements() -> int:
    owed = list(
        Acknowledgement.objects.filter(owed_for__isnull=False).select_related("sender", "owed_for")[:STEP]
    )
    policy = AcknowledgementPolicy.load() if owed else None
    for item in owed:
        if policy and policy.enabled:
            # The outbox refuses those who opted out, must not be texted, or have a restricted case by now.
            with suppress(InputError):
                key = f"acknowledge {item.owed_for_id}"
                queue_text(
                    item.sender, policy.text, Outgoing.Purpose.AUTOMATIC, in_reply_to=item.owed_for, key=key
                )
        Acknowledgement.objects.filter(pk=item.pk).update(owed_for=None)
    return len(owed)
