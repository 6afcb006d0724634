"""Erasing messages and people.

A message leaves an empty row, by which every machine's matrix learns to drop its words, and by
which a gateway's retry or a second import is known for a repeat and does not bring it back.
"""

import json
from collections.abc import Collection, Sequence

from django.db import models, transaction
from django.utils.translation import gettext as _

from ingest.crypto import decrypt
from ingest.intake import mark_done
from ingest.models import Fragment, Message, Sender
from ingest.senders import IDENTITY_MODELS, find_sender, forget_addresses, read_address
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import AuditEvent, User
from triage.categories.access import visible_messages
from triage.categories.ledger import changing, touch
from triage.categories.models import Bar, Category, Entry, State
from triage.protection.purging import purge_later, purge_now
from triage.protection.signals import erasing_number, forgetting
from triage.team.audit_log import keep_secret
from triage.team.models import AccessNotice
from triage.team.notices import announce

STEP = 100
EMPTY_MESSAGE = {"text": "", "sender": None, "external_id": "", "place": "", "receiver": "", "sent_at": None}
EMPTY_ENTRY = {
    field.attname: field.get_default()
    for field in Entry._meta.concrete_fields
    if field.name not in ("message", "revision")
} | {"state": State.ERASED}


def erase_number(by: User | None, number: str) -> int:
    """Everything from this number, even the parts of a message that has not all come."""
    address = read_address(number)
    if not address.number:
        raise InputError(_("A phone number is needed."))
    _forget_number(address.number)
    sender = find_sender(number)
    return _erase(by, sender.messages.all() if sender else Message.objects.none(), sender)


def erase_sender_of(by: User, message: Message) -> int:
    """A message without a sender goes alone."""
    if message.sender is None:
        return _erase(by, Message.objects.filter(pk=message.pk), None)
    _forget_number(message.sender.number)
    return _erase(by, message.sender.messages.all(), message.sender)


def _erase(by: User | None, messages: models.QuerySet[Message], sender: Sender | None) -> int:
    """Restricted messages go too, and those cleared are told. The count is of what `by` could see."""
    count = (visible_messages(by).filter(pk__in=messages) if by else messages).count()
    holders = Category.objects.filter(restrictions__message__in=messages, restrictions__released=False)
    with transaction.atomic():
        audit(by, "sender erased")
        announce(AccessNotice.Kind.ERASURE, holders.distinct(), by)
    message_ids = list(messages.values_list("pk", flat=True))
    for start in range(0, len(message_ids), STEP):
        erase_messages(message_ids[start : start + STEP], sender)
    if sender:
        with transaction.atomic():
            # The lock keeps out a message that comes now, and this takes any that came meanwhile.
            list(Sender.objects.filter(pk=sender.pk).select_for_update())
            erase_messages(list(messages.values_list("pk", flat=True)), sender)
            Bar.objects.filter(sender=sender).delete()
            forget_senders([sender.pk])
    purge_now(has_worker=by is not None)  # A command may be all that runs.
    return count


def erase_messages(message_ids: Sequence[int], person: Sender | None = None) -> None:
    messages = Message.objects.filter(pk__in=message_ids)
    with transaction.atomic():
        # In the order in which a worker takes its locks: its messages, then the ledger.
        list(messages.select_for_update(no_key=True).values_list("pk"))
        with changing() as revision:
            forgetting.send(Message, message_ids=message_ids, person=person)
            keep_secret(message_ids)
            AuditEvent.objects.filter(message_id__in=message_ids).update(detail="")
            # A bar outlives its message, for as long as the sender has others.
            _clear_rows_about(Message, message_ids, keep=[Entry, Bar])
            untriaged = messages.filter(entry=None).values_list("pk", flat=True)
            Entry.objects.bulk_create(Entry(message_id=pk, revision=revision) for pk in untriaged)
            touch(message_ids, **EMPTY_ENTRY)
            messages.update(**EMPTY_MESSAGE)
            mark_done(message_ids)
            purge_later()


def forget_senders(sender_ids: Collection[int]) -> None:
    _clear_rows_about(Sender, sender_ids, keep=IDENTITY_MODELS)
    forget_addresses(sender_ids)


def _clear_rows_about(
    model: type[models.Model], ids: Collection[int], keep: Collection[type[models.Model]] = ()
) -> None:
    """Does to every app's rows what deleting these would, so that no new table can be overlooked."""
    for key in keys_to(model, keep):
        rows = key.model._base_manager.filter(**{f"{key.name}__in": ids})
        if key.remote_field.on_delete is models.SET_NULL:
            rows.update(**{key.name: None})
        else:
            rows.delete()


def keys_to(model: type[models.Model], besides: Collection[type[models.Model]]) -> list[models.ForeignKey]:
    return [
        relation.field
        for relation in model._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel) and relation.related_model not in besides
    ]


def _forget_number(number: str) -> None:
    """Wherever it stands without a `Sender`: in uploads, and in the parts of an unfinished message."""
    if not number:
        return
    erasing_number.send(Sender, number=number)
    for fragment in Fragment.objects.filter(joined=False).select_related("gateway"):
        _text, written, *_rest = json.loads(decrypt(fragment.content_encrypted))
        if read_address(written, fragment.gateway.region).number == number:
            Fragment.objects.filter(pk=fragment.pk).update(joined=True, content_encrypted="")
