"""Blacking out a passage, wherever it stands in what we hold about a message, and removing an attachment."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import regex
from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from ingest import journal
from ingest.crypto import keyed_hash
from ingest.models import Attachment, AttachmentFile, Message
from lexicons.errors import InputError
from lexicons.words import split_words
from triage.accounts.audit import audit
from triage.accounts.models import AuditEvent, User
from triage.categories.access.masking import mask_numbers, text_for
from triage.categories.matrix.ledger import changing, touch
from triage.categories.matrix.vocabulary import intern
from triage.categories.models import Entry, State
from triage.categories.reading.rereading import reread_later
from triage.desk.inbox.models import WRITTEN_EVENTS, Event
from triage.desk.inbox.timeline import holding_category, record, timeline
from triage.governance.protection.erasure import locked
from triage.governance.protection.mentions import BLACK
from triage.governance.protection.purging import purge_later, purge_now
from triage.governance.protection.senders import REVEALED
from triage.governance.protection.signals import forgetting

# Not within a word or a number: redacting Ann must spare "planned". Other scripts join their words.
EDGE = r"(?!(?<=\p{Latin})\p{Latin}|(?<=\d)\d)"
REDACTION, REMOVAL = "redaction", "removal"  # The kinds of its lines in the journal.

# Where each text is to be blacked out, by the keyed hash of the whole text.
Spans = Mapping[str, Sequence[Sequence[int]]]


def redact(user: User, message: Message, passage: str) -> None:
    """The passage is given as this user sees it, so masked digits can be redacted but not guessed."""
    pattern = regex.compile(EDGE + r"\s+".join(map(regex.escape, passage.split())) + EDGE, regex.IGNORECASE)
    with changing():
        message = Message.objects.select_related("entry").get(pk=message.pk)
        notes = timeline(user, message).filter(kind__in=WRITTEN_EVENTS).values_list("text", flat=True)
        shown = [message.text, message.entry.translation, *notes]
        if not any(pattern.search(text_for(user, text)) for text in shown):
            raise InputError(_("These words are not in the message, its translation or its notes."))
        spans = {
            keyed_hash(text): found
            for text in (getattr(row, field) for row, field in _texts_about(message))
            if (found := [match.span() for match in pattern.finditer(text_for(user, text))])
        }
        _black_out(message, spans)
        record(user, [message.pk], Event.Kind.REDACT, holding_category(user, message))
        audit(user, "message redacted", message_id=message.pk)
        line = {"fingerprint": message.fingerprint, "spans": spans}
        transaction.on_commit(lambda: journal.append(REDACTION, [line]))
    purge_now()


def redact_again(fingerprint: str, spans: Spans) -> bool:
    """For a restored backup. A text that has been redacted has another hash, so this can run twice."""
    with changing():
        messages = Message.objects.filter(fingerprint=fingerprint).exclude(entry__state=State.ERASED)
        for message in messages.select_related("entry"):
            if any(keyed_hash(getattr(row, field)) in spans for row, field in _texts_about(message)):
                _black_out(message, spans)
                return True
    return False


def remove_attachment(user: User, message: Message, number: int) -> None:
    """A file cannot be blacked out in part, so all of it goes. The message still says what came."""
    with locked([message.pk]):
        if _remove(message.attachments.filter(number=number)):
            record(user, [message.pk], Event.Kind.REDACT, holding_category(user, message))
            audit(user, "attachment removed", message_id=message.pk)
            line = {"fingerprint": message.fingerprint, "number": number}
            transaction.on_commit(lambda: journal.append(REMOVAL, [line]))
    purge_now()


def remove_again(fingerprint: str, number: int) -> bool:
    """For a restored backup."""
    with changing():
        return _remove(Attachment.objects.filter(message__fingerprint=fingerprint, number=number))


def _remove(attachments: QuerySet[Attachment]) -> bool:
    attachment = attachments.exclude(state=Attachment.State.REMOVED).first()
    if attachment:
        forgetting.send(Message, message_ids=[attachment.message_id], person=None)
        attachments.update(
            state=Attachment.State.REMOVED, source_encrypted="", content_type="", size=0, problem=""
        )
        AttachmentFile.objects.filter(attachment=attachment).delete()
        purge_later([])
    return attachment is not None


def _black_out(message: Message, spans: Spans) -> None:
    forgetting.send(Message, message_ids=[message.pk], person=None)
    for row, field in _texts_about(message):
        text = getattr(row, field)
        for start, end in reversed(spans.get(keyed_hash(text), [])):
            text = text[:start] + BLACK + text[end:]
        longest = getattr(row._meta.get_field(field), "max_length", None)
        setattr(row, field, regex.sub(f"{BLACK}+", BLACK, text)[:longest])
        row.save(update_fields=[field])
    if hasattr(message, "entry"):
        _replace_words(message.entry)
    purge_later([message.pk])


def _texts_about(message: Message) -> Iterator[tuple[Model, str]]:
    yield from [(message, "text"), (message, "place")]
    if hasattr(message, "entry"):  # A backup can hold a message that had not been read yet.
        yield message.entry, "translation"
    yield from ((event, "text") for event in message.events.filter(kind__in=WRITTEN_EVENTS))
    yield from (
        (event, "detail") for event in AuditEvent.objects.filter(message_id=message.pk, action=REVEALED)
    )
    yield from ((reply, "text") for reply in message.replies.all())
    yield from (
        (referral, field) for referral in message.referrals.all() for field in ("note", "ground_note")
    )


def _replace_words(entry: Entry) -> None:
    """The web process loads no dictionary, so a worker corrects the spelling later."""
    words = split_words(mask_numbers(entry.message.text))
    if entry.translation:
        words += ["", *split_words(mask_numbers(entry.translation))]
    ids = intern(words)
    touch(
        [entry.pk], words=np.array([ids[word] for word in words], "<i4").tobytes(), corrections="[]", fold=0
    )
    reread_later([entry.pk])
