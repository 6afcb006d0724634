"""Stores values: those that come with messages, and those that staff set."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache

from django.db import transaction
from django.db.models import Exists
from django.utils import timezone

from ingest.bulk import insert_rows
from ingest.intake import Extras
from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import held_among, holds_on, visible_message
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import State
from triage.fields.catalogue import match_names, read_strictly
from triage.fields.models import Field, Group, Value, all_fields
from triage.fields.values import values_of


def store_extras(extras: Sequence[Extras]) -> None:
    """What names no field, or cannot be read, is not kept. A repeat only fills in what its message lacks."""
    fields = all_fields()
    matches, read = cache(lambda *names: match_names(fields, names)), cache(Field.read)
    dates = {each.message_id: each.received_at for each in extras if each.is_new}
    if repeats := [each.message_id for each in extras if not each.is_new]:
        dates |= _dates_unless_erased(repeats)
    rows = [
        (each.message_id, field.pk, value, dates[each.message_id])
        for each in extras
        if each.message_id in dates
        for field, name in matches(*each.fields).items()
        if (value := read(field, each.fields[name]))
    ]
    columns, returning = ["message_id", "field_id", "value", "at"], ["message_id"] if repeats else []
    inserted = insert_rows(Value, columns, rows, skip_conflicts=True, returning=returning)
    if filled := {pk for (pk,) in inserted}.intersection(repeats):
        # Not now, because an erasure takes the ledger's lock first, and then those that we hold.
        transaction.on_commit(lambda: touch(filled))


def _dates_unless_erased(message_ids: list[int]) -> dict[int, datetime]:
    """The lock waits for an erasure, after which a repeat must bring nothing back."""
    messages = Message.objects.filter(pk__in=message_ids)
    list(messages.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    return dict(messages.exclude(entry__state=State.ERASED).values_list("pk", "received_at"))


def set_values(user: User, message_id: int, written: Mapping[str, str]) -> dict[Field, Group | None]:
    """Gives the fields that changed, with what they were. An empty value clears its field."""
    with changing():
        message = visible_message(user, message_id)
        shown, changed = values_of(user, [message_id])[message_id], {}
        for field, value in read_strictly(written).items():
            # A band that is saved as it was shown must not replace the number behind it.
            if value != (shown[field].value if field in shown else ""):
                _set(message, field, value)
                changed[field] = shown.get(field)
    return changed


def _set(message: Message, field: Field, value: str) -> None:
    """What is done on a held message never changes the person's open ones."""
    replaced = Message.objects.filter(pk=message.pk)
    # To clear an open message deletes the open values. To clear a held one must outrank them instead.
    clears_all = not value and not held_among([message.pk])
    if clears_all and field.about == Field.About.PERSON and message.sender_id:
        replaced = Message.objects.filter(~Exists(holds_on("pk")), sender=message.sender_id)
    Value.objects.filter(field=field, message__in=replaced).delete()
    Value.objects.create(
        message=message, field=field, value=value, by_staff=not clears_all, at=timezone.now()
    )
    touch([message.pk])
