"""Every message enters here, and is stored once however often it comes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from ingest.attachments import UNKNOWN, Attached, complete, store_attachments, summary_of
from ingest.bulk import ids_by, insert_rows
from ingest.consent import opts_out, set_opted_out
from ingest.crypto import keyed_hash
from ingest.id_lists import id_list
from ingest.languages import language_named
from ingest.large_writes import large_write
from ingest.limits import MAX_FIELD_LENGTH, MAX_TEXT_LENGTH
from ingest.models import Gateway, Message, MessageAddress, random_token
from ingest.senders import read_address, writers
from ingest.signals import messages_stored
from lexicons.numbers import CHANNELS, Address

LIVE = (Q(source=Message.Source.GATEWAY), Q(source=Message.Source.STAFF))
IMPORTED = Q(source=Message.Source.IMPORT)
UNSTORABLE = re.compile("[\0\ud800-\udfff]")

# Inside the transaction, with the `extras` of those messages that brought any. Triage stores them.
extras_arrived = Signal()


@dataclass(frozen=True, slots=True)
class Incoming:
    text: str
    sender: str = ""
    external_id: str = ""
    sent_at: datetime | None = None
    place: str = ""
    receiver: str = ""
    partial: bool = False
    repeat_key: str = ""  # Stands in for the id in recognising a repeat, and is not stored.
    fields: Mapping[str, str] | None = None  # Such as the sender's age, as it was written.
    translation: str = ""
    language: str = ""  # As it was written. One that we cannot read is detected instead.
    attachments: Sequence[Attached] = ()
    opts_out: bool | None = None  # If the gateway itself took it for a STOP or a START.
    is_late: bool = False  # We fetched it, so newer messages may have come before it.


class Stored(NamedTuple):
    id: int
    is_new: bool


class Extras(NamedTuple):
    message_id: int
    is_new: bool
    received_at: datetime
    fields: Mapping[str, str]
    translation: str
    language: str


class Row(NamedTuple):
    """A message's columns, except its sender."""

    fingerprint: str
    gateway_id: int | None
    source: str
    text: str
    external_id: str
    received_at: datetime
    sent_at: datetime | None
    place: str
    receiver: str
    partial: bool
    attached: str | None


class Draft(NamedTuple):
    address: Address
    row: Row
    old_fingerprint: str  # The one that an older release gave it, if that is another.
    incoming: Incoming
    attachments: Sequence[Attached]


def store(gateway: Gateway | None, incoming: Sequence[Incoming], source: str = "gateway") -> list[Stored]:
    """Store in one transaction, the caller's if there is one. A repeat gives the first copy's id."""
    return save_drafts(draft(gateway, incoming, source))


def draft(gateway: Gateway | None, incoming: Sequence[Incoming], source: str = "gateway") -> list[Draft]:
    """The work that needs no database, done before any lock is taken."""
    now, source = timezone.now(), str(source)
    gateway_id, country = (gateway.pk, gateway.region) if gateway else (None, "")
    addresses = {
        written: read_address(short(written), country) for written in {item.sender for item in incoming}
    }
    drafts = []
    for item in incoming:
        address, key = addresses[item.sender], item.repeat_key or item.external_id
        # Nobody can send an empty message in a chat app, so something else came.
        is_bare = not item.text and address.scheme in CHANNELS
        attachments = item.attachments or ((UNKNOWN,) if is_bare else ())
        words = item.text.strip()  # A file's cell has no spaces at its ends.
        row = Row(
            keyed_hash(str(gateway_id), key, address.number, words) if key else random_token(),
            gateway_id,
            source,
            storable(item.text[:MAX_TEXT_LENGTH]),
            short(item.external_id),
            item.sent_at if item.sent_at and source == Message.Source.IMPORT else now,
            item.sent_at,
            short(item.place),
            short(item.receiver),
            item.partial or len(item.text) > MAX_TEXT_LENGTH,
            summary_of(attachments),
        )
        was = address.old_form or (address.number if words != item.text else None)
        old = keyed_hash(str(gateway_id), key, was, item.text) if key and was is not None else ""
        drafts.append(Draft(address, row, old, item, attachments))
    return drafts


def save_drafts(drafts: Sequence[Draft]) -> list[Stored]:
    with large_write(len(drafts)), transaction.atomic(savepoint=False):
        old = {each.old_fingerprint: each.row.fingerprint for each in drafts if each.old_fingerprint}
        ids = ids_by(Message, "fingerprint", [*(each.row.fingerprint for each in drafts), *old])
        ids |= {old[fingerprint]: ids[fingerprint] for fingerprint in old.keys() & ids.keys()}
        unseen: dict[str, Draft] = {}
        for each in drafts:
            if each.row.fingerprint not in ids:
                unseen.setdefault(each.row.fingerprint, each)
        new_ids = _insert(list(unseen.values()))
        # Another process has just stored the messages that are still missing.
        ids |= new_ids | ids_by(Message, "fingerprint", unseen.keys() - new_ids.keys())
        fingerprints = (each.row.fingerprint for each in drafts)
        stored = [Stored(ids[each], new_ids.pop(each, None) is not None) for each in fingerprints]
        extras = []
        for (address, row, _, item, attachments), message in zip(drafts, stored, strict=True):
            if attachments and not message.is_new:
                complete(message.id, attachments)
            fields = item.fields or {}
            if address.scheme in CHANNELS and row.source == Message.Source.GATEWAY:
                fields = {"channel": address.scheme, **fields}
            if fields or item.translation or item.language:
                translation, language = storable(item.translation), language_named(item.language)
                extras.append(Extras(*message, row.received_at, fields, translation, language))
        if extras:
            extras_arrived.send(Message, extras=extras)
    return stored


def claim_new(limit: int, kinds: Iterable[Q] = (*LIVE, IMPORTED)) -> list[Message]:
    """Messages to triage, by kind. On PostgreSQL they are the caller's until its transaction ends."""
    waiting = Message.objects.filter(stage=Message.Stage.NEW).order_by("pk")
    if connection.features.has_select_for_update_skip_locked:
        waiting = waiting.select_for_update(skip_locked=True, no_key=True)
    claimed: list[Message] = []
    for kind in kinds:
        claimed += waiting.filter(kind)[: limit - len(claimed)]
    return claimed


def mark_done(ids: Iterable[int]) -> None:
    Message.objects.filter(pk__in=id_list(ids)).update(stage=Message.Stage.DONE)


def storable(text: str) -> str:
    """PostgreSQL holds no NUL, and UTF-8 no half of a surrogate pair. Each becomes U+FFFD."""
    if (text.isascii() and "\0" not in text) or not UNSTORABLE.search(text):
        return text
    rejoined = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return UNSTORABLE.sub("\ufffd", rejoined)


def short(field: str, length: int = MAX_FIELD_LENGTH) -> str:
    return storable(field[:length])


def _insert(drafts: list[Draft]) -> dict[str, int]:
    if not drafts:
        return {}
    senders = writers({each.address for each in drafts})
    rows = [
        (senders[address].sender_id if address.number else None, *row) for address, row, _, _, _ in drafts
    ]
    columns, returning = ["sender_id", *Row._fields], ["fingerprint", "id"]
    new_ids = dict(insert_rows(Message, columns, rows, skip_conflicts=True, returning=returning))
    links, attached = [], {}
    for address, row, _, item, attachments in drafts:
        if row.fingerprint not in new_ids:
            continue
        if attachments:
            attached[new_ids[row.fingerprint]] = attachments
        if not address.number:
            continue
        sender_id, address_id = senders[address]
        if address_id:
            links.append((new_ids[row.fingerprint], address_id))
        if (opted_out := opts_out(row.text) if item.opts_out is None else item.opts_out) is not None:
            set_opted_out(sender_id, opted_out, _said_at(row, item))
    if links:
        insert_rows(MessageAddress, ["message_id", "address_id"], links)
    if attached:
        store_attachments(attached)
    ids = list(new_ids.values())
    transaction.on_commit(lambda: messages_stored.send_robust(Message, ids=ids))
    return new_ids


def _said_at(row: Row, item: Incoming) -> datetime | None:
    """The latest STOP or START applies, so an old one that comes late must keep its own time."""
    if row.source == Message.Source.IMPORT:
        return row.sent_at
    return min(row.sent_at, row.received_at) if item.is_late and row.sent_at else row.received_at
