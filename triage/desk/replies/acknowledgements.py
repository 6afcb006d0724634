"""Which senders are owed the automatic acknowledgement. A job sends it."""

from datetime import timedelta

from django.utils import timezone

from ingest.consent import opts_out
from ingest.models import Message
from triage.categories.access.visibility import held_among
from triage.categories.models import State
from triage.categories.reading.batch import Batch
from triage.desk.replies.models import Acknowledgement, AcknowledgementPolicy

AT_MOST_EVERY = timedelta(days=7)


def owe_acknowledgements(batch: Batch) -> None:
    live = [
        entry.message
        for entry in batch.entries
        if entry.message.source == Message.Source.GATEWAY and entry.state == State.OPEN
    ]
    if not live or not AcknowledgementPolicy.load().enabled:
        return
    now = timezone.now()
    held = held_among(message.pk for message in live)
    recent = Acknowledgement.objects.filter(
        sender__in=[message.sender_id for message in live], at__gt=now - AT_MOST_EVERY
    )
    skipped = {None, *(m.sender_id for m in live if m.pk in held), *recent.values_list("pk", flat=True)}
    owed = {m.sender_id: m for m in live if m.sender_id not in skipped and opts_out(m.text) is None}
    Acknowledgement.objects.bulk_create(
        [
            Acknowledgement(sender_id=sender_id, at=now, owed_for=message)
            for sender_id, message in owed.items()
        ],
        update_conflicts=True,
        update_fields=["at", "owed_for"],
        unique_fields=["sender"],
    )
