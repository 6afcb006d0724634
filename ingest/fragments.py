"""Joins the parts of a long message. Each part is committed as it comes, like any message."""

import json
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from ingest.adapters.base import Part
from ingest.crypto import decrypt, encrypt, keyed_hash
from ingest.gateways import lock
from ingest.intake import Incoming, store
from ingest.limits import MAX_PARTS, MAX_TEXT_LENGTH
from ingest.models import Fragment, Gateway
from ingest.payloads import read_time

WAIT_FOR_PARTS = timedelta(seconds=60)
REMEMBER_PARTS = timedelta(days=3)  # No gateway retries for this long.
GAP = " […] "
SWEEP_SIZE = 100


def store_part(gateway: Gateway, part: Part) -> None:
    content = part.content
    if not 1 <= part.position <= part.total <= MAX_PARTS:
        store(gateway, [replace(content, partial=True)])
        return
    group = keyed_hash(str(gateway.pk), content.sender, content.receiver, part.reference, str(part.total))
    fingerprint = keyed_hash(group, str(part.position), content.external_id, content.text)
    text, sent_at = content.text[: MAX_TEXT_LENGTH + 1], str(content.sent_at or "")
    packed = json.dumps([text, content.sender, content.external_id, sent_at, content.receiver])
    with transaction.atomic():
        lock(gateway.pk)
        if Fragment.objects.filter(fingerprint=fingerprint).exists():
            return
        waiting = Fragment.objects.filter(group=group, joined=False)
        if waiting.filter(position=part.position).exists():
            _join(gateway, group)  # The phone has used the reference again, for another message.
        Fragment.objects.create(
            gateway=gateway,
            group=group,
            fingerprint=fingerprint,
            position=part.position,
            total=part.total,
            content_encrypted=encrypt(packed),
        )
        if waiting.count() == part.total:
            _join(gateway, group)


def release_incomplete() -> int:
    """If some parts never arrive, the others are stored as a message that is marked as partial."""
    sets = (
        Fragment.objects.filter(joined=False)
        .values_list("gateway", "group")
        .annotate(last=Max("received_at"))
    )
    overdue = list(sets.filter(last__lte=timezone.now() - WAIT_FOR_PARTS)[:SWEEP_SIZE])
    for gateway_id, group, _ in overdue:
        with transaction.atomic():
            _join(lock(gateway_id), group)
    return len(overdue)


def forget_joined() -> int:
    old = Fragment.objects.filter(joined=True, received_at__lt=timezone.now() - REMEMBER_PARTS)
    return old.delete()[0] if old.exists() else 0


def _join(gateway: Gateway, group: str) -> None:
    waiting = Fragment.objects.filter(group=group, joined=False)
    fragments = list(waiting.order_by("position"))
    if not fragments:
        return
    contents = [json.loads(decrypt(fragment.content_encrypted)) for fragment in fragments]
    text, last = "", 0
    for fragment, content in zip(fragments, contents, strict=True):
        text += GAP * (fragment.position > last + 1) + content[0]
        last = fragment.position
    total = fragments[0].total
    partial = len(fragments) < total
    if partial:
        text = (text + GAP * (last < total)).strip()
    _, sender, external_id, sent_at, receiver = contents[0]
    store(
        gateway, [Incoming(text, sender, external_id, read_time(sent_at), receiver=receiver, partial=partial)]
    )
    waiting.update(joined=True, content_encrypted="")
