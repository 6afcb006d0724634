"""Erasing messages and people.

A message leaves an empty row. The row tells every machine's matrix to drop the message's words. It also
marks a gateway's retry or a second import as a repeat, so that neither brings the message back.
"""

import fcntl
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.db import models, transaction
from django.db.models import Max, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest import journal
from ingest.bulk import insert_rows
from ingest.crypto import decrypt, encrypt, keyed_hash
from ingest.id_lists import id_list
from ingest.intake import mark_done
from ingest.models import Fragment, Message, Outgoing, Sender
from ingest.senders import (
    IDENTITY_MODELS,
    addresses_of,
    forget_addresses,
    hashes_of,
    read_address,
    sender_with_hashes,
)
from triage.accounts.audit import audit
from triage.accounts.models import AuditEvent, User
from triage.categories.access.visibility import held_among, visible_messages
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Bar, Category, Entry, State
from triage.desk.inbox.cases.grouping import cases_of, tidy
from triage.desk.inbox.models import Case
from triage.governance.protection.bars import detach_bars
from triage.governance.protection.matching import choose_reading, is_known_to, is_whole, senders_at
from triage.governance.protection.models import Erasure
from triage.governance.protection.purging import purge_later, purge_now
from triage.governance.protection.signals import erasing_hashes, erasing_number, erasure_ending, forgetting
from triage.governance.team.audit_log import keep_secret
from triage.governance.team.models import AccessNotice
from triage.governance.team.notices import announce

ERASURE = "erasure"  # The kind of its lines in the journal.
STEP = 100
EMPTY_MESSAGE = {
    **dict.fromkeys(["text", "external_id", "place", "receiver"], ""),
    **dict.fromkeys(["sender", "sent_at", "attached"]),
}
EMPTY_ENTRY = {
    field.attname: field.get_default()
    for field in Entry._meta.concrete_fields
    if field.name not in ("message", "revision")
} | {"state": State.ERASED}


class Result(NamedTuple):
    """What the user may know. A person with only hidden messages looks like no person at all."""

    read_as: str
    matched: bool
    messages: int
    done: bool  # No record of the person is left.
    files_clean: bool  # No stray copy is left in SQLite's files either.

    @property
    def summary(self) -> str:
        if not self.matched:
            return _("Nobody whom you may see matched. Check the number and its country code.")
        if not self.done:
            return _("An import that held this person is still stopping. The erasure finishes after that.")
        erased = _("Erased. Messages, of those that you may see: %d.") % self.messages
        if self.files_clean:
            return erased
        remainder = _("Stray copies may stay in the database's file until the server has rewritten it.")
        return f"{erased} {remainder}"


def erase_number(by: User | None, written: str) -> Result:
    """Erases everything from this number, even the parts of an incomplete message."""
    reading = choose_reading(by, written)
    sender = next(iter(senders_at(reading)), None)
    addresses = [reading] if is_whole(reading) else []
    messages = sender.messages.all() if sender else Message.objects.none()
    return _request(by, sender, messages, addresses)._replace(read_as=reading)


def erase_sender_of(by: User, message: Message) -> Result:
    """If the message has no sender, only the message is erased."""
    messages = message.sender.messages.all() if message.sender else Message.objects.filter(pk=message.pk)
    return _request(by, message.sender, messages, [])


def finish_erasures(*, has_worker: bool = True) -> int:
    """Finishes erasures that a crash interrupted, that wait for an import, or that a restore undid."""
    finished = sum(_finish(erasure) for erasure in Erasure.objects.filter(done=False).order_by("pk"))
    if finished:
        purge_now(has_worker=has_worker)
    return finished


def erased_until() -> dict[str, datetime]:
    """The time of each person's latest erasure, by their keyed hashes."""
    ends = [(datetime.fromisoformat(line["until"]), line["hashes"]) for line in journal.read(ERASURE)]
    return {hashed: until for until, hashes in sorted(ends) for hashed in hashes}


def _request(
    by: User | None, sender: Sender | None, messages: models.QuerySet[Message], addresses: list[str]
) -> Result:
    count = (visible_messages(by).filter(pk__in=messages) if by else messages).count()
    now = timezone.now()
    # The clock may have been set back since they wrote.
    until = max(now, messages.aggregate(latest=Max("received_at"))["latest"] or now)
    erasure = Erasure(
        by=by,
        until=until,
        hashes=hashes_of(sender.pk) if sender else [keyed_hash(address) for address in addresses],
        fingerprints=list(messages.exclude(fingerprint=None).values_list("fingerprint", flat=True)),
        addresses_encrypted=encrypt(json.dumps(addresses)),
        matched=bool(count or (sender and is_known_to(by, sender))),
    )
    line = {name: getattr(erasure, name) for name in ("token", "hashes", "fingerprints", "matched")}
    journal.append(ERASURE, [line | {"until": until.isoformat()}])
    with transaction.atomic():
        erasure.save()
        audit(by, "erasure requested")
    done = _finish(erasure)
    files_clean = purge_now(has_worker=by is not None)  # A command may run while no worker does.
    return Result("", erasure.matched, count, done, files_clean)


def _finish(erasure: Erasure) -> bool:
    """Returns whether it is done. A request and a worker take turns, and a killed process loses its lock."""
    with (settings.DATA_DIR / "erasure.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        erasure.refresh_from_db()
        return erasure.done or _carry_out(erasure)


def _carry_out(erasure: Erasure) -> bool:
    """Every step can run twice."""
    sender = sender_with_hashes(erasure.hashes) if erasure.hashes else None
    _clear_uploads(erasure, sender)
    for start in range(0, len(erasure.fingerprints), STEP):
        _erase_fingerprints(erasure, erasure.fingerprints[start : start + STEP], sender)
    must_wait = any(is_busy for _receiver, is_busy in erasure_ending.send(Erasure))
    with transaction.atomic():
        if sender:
            _erase_person(erasure, sender)
        if must_wait:
            return False
        pending = Erasure.objects.filter(pk=erasure.pk, done=False)
        if pending.update(done=True, by=None, until=None, hashes=[], fingerprints=[], addresses_encrypted=""):
            if erasure.matched:
                audit(erasure.by, "sender erased")
            announce(AccessNotice.Kind.ERASURE, erasure.categories.all(), erasure.by)
            erasure.categories.clear()
            purge_later([])
    return True


def _clear_uploads(erasure: Erasure, sender: Sender | None) -> None:
    """Clears each of the person's addresses from data that does not point at a `Sender`."""
    typed = json.loads(decrypt(erasure.addresses_encrypted)) if erasure.addresses_encrypted else []
    addresses = {*typed, *(addresses_of(sender) if sender else [])}
    answers = []
    for address in addresses:
        answers += erasing_number.send(Sender, number=address)
        _forget_fragments(address)
    if erasure.hashes and not addresses:
        answers += erasing_hashes.send(Sender, hashes=erasure.hashes)
    if any(found for _receiver, found in answers):
        erasure.matched = True
        erasure.save(update_fields=["matched"])


def _erase_fingerprints(erasure: Erasure, fingerprints: list[str], sender: Sender | None) -> None:
    messages = Message.objects.filter(fingerprint__in=fingerprints)
    with transaction.atomic():
        # A restored backup lacks the later ones. Their empty rows stop a gateway from bringing them back.
        missing = set(fingerprints) - set(messages.values_list("fingerprint", flat=True))
        Message.objects.bulk_create([Message(fingerprint=each) for each in missing], ignore_conflicts=True)
        _erase_for(erasure, messages.exclude(entry__state=State.ERASED), sender)


def _erase_person(erasure: Erasure, sender: Sender) -> None:
    """Someone who has written again since the request keeps those messages, and so their address."""
    # The lock keeps out a message that comes now.
    list(Sender.objects.filter(pk=sender.pk).select_for_update())
    theirs = Message.objects.filter(sender=sender)
    is_earlier = Q(received_at__lte=erasure.until) | Q(source=Message.Source.IMPORT)
    _erase_for(erasure, theirs.filter(is_earlier), sender)
    if theirs.exists():
        Outgoing.objects.filter(sender=sender, created_at__lte=erasure.until).delete()
        _clear_rows_about(Sender, [sender.pk], keep=[Message, Outgoing, Bar, Case, *IDENTITY_MODELS])
    else:
        Bar.objects.filter(sender=sender).delete()
        forget_senders([sender.pk])


def _erase_for(erasure: Erasure, messages: models.QuerySet[Message], sender: Sender | None) -> None:
    message_ids = list(messages.values_list("pk", flat=True))
    for start in range(0, len(message_ids), STEP):
        some = message_ids[start : start + STEP]
        holders = Category.objects.filter(restrictions__message__in=some, restrictions__released=False)
        erasure.categories.add(*holders.distinct())
        erase_messages(some, sender, erasure.by)


@contextmanager
def locked(message_ids: Sequence[int]) -> Iterator[int]:
    """`changing()`, with the locks in the order in which a worker takes them: messages, then the ledger."""
    with transaction.atomic():
        messages = Message.objects.filter(pk__in=id_list(message_ids))
        list(messages.select_for_update(no_key=True).values_list("pk"))
        with changing() as revision:
            yield revision


def erase_messages(message_ids: Sequence[int], person: Sender | None = None, by: User | None = None) -> int:
    """Returns how many were not restricted. The others are logged one by one, for cleared staff alone."""
    messages = Message.objects.filter(pk__in=id_list(message_ids))
    with locked(message_ids) as revision:
        forgetting.send(Message, message_ids=message_ids, person=person)
        held = held_among(message_ids)
        for message_id in sorted(held):
            audit(by, "restricted message erased", message_id=message_id)
        keep_secret(message_ids)
        AuditEvent.objects.filter(message_id__in=message_ids).update(detail="")
        detach_bars(message_ids)
        _clear_rows_about(Message, message_ids, keep=[Entry, Bar])
        untriaged = messages.filter(entry=None).values_list("pk", flat=True)
        insert_rows(Entry, ["message_id", "revision"], [(pk, revision) for pk in untriaged])
        cases = list(cases_of(message_ids).values_list("pk", flat=True))
        touch(message_ids, **EMPTY_ENTRY)
        tidy([], cases)
        messages.update(**EMPTY_MESSAGE)
        mark_done(message_ids)
        purge_later(message_ids)
    return len(message_ids) - len(held)


def forget_senders(sender_ids: Collection[int]) -> None:
    """A bar belongs to the person, so it stays with their keyed hashes, as a STOP does."""
    bars = [(bar.pk, hashes_of(bar.sender_id or 0)) for bar in Bar.objects.filter(sender__in=sender_ids)]
    _clear_rows_about(Sender, sender_ids, keep=IDENTITY_MODELS)
    forget_addresses(sender_ids)
    for pk, hashes in bars:
        Bar.objects.filter(pk=pk).update(sender=sender_with_hashes(hashes))


def _clear_rows_about(
    model: type[models.Model], ids: Collection[int], keep: Collection[type[models.Model]]
) -> None:
    """Applies `on_delete` to every row that points at these, so that no new table can be overlooked."""
    listed = id_list(ids)
    for key in keys_to(model, keep):
        rows = key.model._base_manager.filter(**{f"{key.name}__in": listed})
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


def _forget_fragments(number: str) -> None:
    """Empties the parts of this number's incomplete messages."""
    for fragment in Fragment.objects.filter(joined=False).select_related("gateway"):
        _text, written, *_rest = json.loads(decrypt(fragment.content_encrypted))
        if read_address(written, fragment.gateway.region).number == number:
            Fragment.objects.filter(pk=fragment.pk).update(joined=True, content_encrypted="")
