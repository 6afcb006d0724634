"""Stores what a gateway lists and we lack. A list shows each message many times, and some must stay away."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import cast

from django.db.models import Q

from ingest.attachments import INCOMPLETE
from ingest.bulk import pairs
from ingest.intake import Draft, Incoming, draft, save_drafts
from ingest.models import Gateway, Message
from ingest.senders import hashes_for
from ingest.signals import finding_unwanted

WRONG_ZONE = timedelta(days=1)  # An imported copy's date can be off by this much.


def store_listed(gateway: Gateway, listed: Sequence[Incoming]) -> None:
    drafts = draft(gateway, [replace(each, is_late=True) for each in listed])
    stored = dict(pairs(Message, "fingerprint", "attached", [each.row.fingerprint for each in drafts]))
    fuller = [
        each
        for each in drafts
        if (before := stored.get(each.row.fingerprint, "")) in INCOMPLETE
        and each.row.attached not in (None, before)
    ]
    if new := [each for each in drafts if each.row.fingerprint not in stored]:
        unwanted = _stored_otherwise(gateway, new)
        for _receiver, fingerprints in finding_unwanted.send(Message, drafts=new):
            unwanted |= cast(set[str], fingerprints)
        new = [each for each in new if each.row.fingerprint not in unwanted]
    if new or fuller:
        save_drafts([*new, *fuller])


def _stored_otherwise(gateway: Gateway, drafts: list[Draft]) -> set[str]:
    """Those that we have with a slightly different text, or from an import or another of our gateways.

    Unlike a phone, a gateway that lists messages never uses an id twice.
    """
    earliest = min(each.row.sent_at or each.row.received_at for each in drafts) - WRONG_ZONE
    ids = {each.row.external_id for each in drafts} - {""}
    copies = Message.objects.filter(external_id__in=ids, received_at__gte=earliest)
    known = {
        (external_id, None if is_own else hashed)
        for external_id, hashed, is_own in copies.annotate(is_own=Q(gateway=gateway)).values_list(
            "external_id", "sender__number_hash", "is_own"
        )
        if is_own or hashed
    }
    return {
        each.row.fingerprint
        for each in drafts
        if any((each.row.external_id, hashed) in known for hashed in (None, *hashes_for(each.address)))
    }
