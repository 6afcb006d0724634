"""Pictures, voice notes and positions, as they come with a message. `fetching` gets the files later."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ingest.bulk import insert_rows
from ingest.crypto import encrypt
from ingest.limits import MAX_ATTACHMENTS, MAX_FIELD_LENGTH, MAX_URL_LENGTH
from ingest.models import Attachment, Message
from ingest.signals import attachments_added

Kind, State = Attachment.Kind, Attachment.State

KINDS = {"image": Kind.PICTURE, "sticker": Kind.PICTURE, "audio": Kind.VOICE, "video": Kind.VIDEO}
# A message has these while a later copy of it may still bring what it came with.
INCOMPLETE = (None, Kind.UNKNOWN)


class Attached(NamedTuple):
    kind: str
    source: str = ""  # A file's address, or a position's latitude, longitude and label on three lines.


UNKNOWN = Attached(Kind.UNKNOWN)


def file_at(url: str, content_type: str = "") -> Attached:
    is_usable = len(url) <= MAX_URL_LENGTH and url.isprintable()
    return Attached(kind_of(content_type), url.strip() if is_usable else "")


def kind_of(content_type: str) -> str:
    return KINDS.get(content_type.partition("/")[0].strip().lower(), Kind.FILE)


def position_at(latitude: str, longitude: str, label: str = "") -> Attached:
    """One that cannot be read never loses its message."""
    try:
        lat, lon = float(latitude), float(longitude)
    except ValueError:
        lat = lon = math.nan
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        return Attached(Kind.POSITION)
    printable = "".join(filter(str.isprintable, " ".join(label[:MAX_FIELD_LENGTH].split())))
    return Attached(Kind.POSITION, f"{lat}\n{lon}\n{printable}")


def summary_of(attached: Sequence[Attached]) -> str | None:
    """What `Message.attached` holds."""
    return " ".join(each.kind for each in attached[:MAX_ATTACHMENTS]) if attached else None


def store_attachments(by_message: Mapping[int, Sequence[Attached]]) -> None:
    rows = [
        (pk, number, str(each.kind), str(_first_state(each)), encrypt(each.source) if each.source else "")
        for pk, attached in by_message.items()
        for number, each in enumerate(attached[:MAX_ATTACHMENTS], 1)
    ]
    insert_rows(Attachment, ["message_id", "number", "kind", "state", "source_encrypted"], rows)


def complete(message_id: int, attached: Sequence[Attached]) -> None:
    """A repeat may bring what the first copy lacked. An erased message has no id, and gets nothing."""
    message = Message.objects.filter(pk=message_id).exclude(external_id="")
    for before in message.select_for_update(no_key=True).values_list("attached", flat=True):
        if before in INCOMPLETE and before != summary_of(attached):
            Attachment.objects.filter(message=message_id).delete()
            message.update(attached=summary_of(attached))
            store_attachments({message_id: attached})
            attachments_added.send(Message, message_id=message_id)


def _first_state(attached: Attached) -> str:
    if not attached.source:
        return State.MISSING
    return State.READY if attached.kind == Kind.POSITION else State.WAITING
