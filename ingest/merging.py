"""Makes one person of several senders. It takes the model as an argument, so that a migration can use it."""

import secrets
from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError, models, transaction

STRICTNESS = ["text", "call", "never"]  # The strictest is last.
EMPTY = {
    "number_encrypted": "",
    "can_reply": False,
    "whatsapp_only": False,
    "opted_out": False,
    "opted_at": None,
    "contact_rule": STRICTNESS[0],
    "blocked": False,
}


def merge_senders(model: Any, person: Any, others: Sequence[Any]) -> None:
    """`person` gets the strictest of their rules, and every row of any app that points at the others."""
    everyone = [person, *others]
    person.opted_out = any(each.opted_out for each in everyone)
    person.opted_at = max((each.opted_at for each in everyone if each.opted_at), default=None)
    person.blocked = any(each.blocked for each in everyone)
    person.contact_rule = max((each.contact_rule for each in everyone), key=STRICTNESS.index)
    person.whatsapp_only &= all(each.whatsapp_only for each in others if each.number_encrypted)
    person.save()
    other_ids = [each.pk for each in others]
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            _carry_over(relation.field, other_ids, person.pk)
    model.objects.filter(pk__in=other_ids).update(merged_into=person.pk, **EMPTY)


def move_hash(model: Any, person: Any, number_hash: str) -> None:
    """Stores the person under this hash. Their old hash still leads to them."""
    old_hash, person.number_hash = person.number_hash, number_hash
    holder = model.objects.filter(number_hash=number_hash).first()
    if holder is None:
        holder = model(merged_into_id=person.pk, pseudonym=unused_pseudonym(), **EMPTY)
    else:
        model.objects.filter(pk=holder.pk).update(number_hash=None)
    person.save(update_fields=["number_hash"])
    holder.number_hash = old_hash
    holder.save()


def unused_pseudonym() -> str:
    """For a row that no page shows. It is long, so that it takes no short code from a living sender."""
    return secrets.token_hex(6).upper()


def _carry_over(key: Any, other_ids: list[int], person_id: int) -> None:
    """If a person can have only one such row, as in a group or a poll, they keep their own."""
    rows = key.model._base_manager.filter(**{f"{key.attname}__in": other_ids})
    if _point_at(rows, key, person_id):
        return
    for pk in list(rows.values_list("pk", flat=True)):
        row = rows.filter(pk=pk)
        if _point_at(row, key, person_id):
            continue
        if key.remote_field.on_delete is models.SET_NULL:
            row.update(**{key.attname: None})
        else:
            row.delete()


def _point_at(rows: models.QuerySet, key: Any, person_id: int) -> bool:
    """False if a unique constraint forbids it."""
    try:
        with transaction.atomic():
            rows.update(**{key.attname: person_id})
    except IntegrityError:
        return False
    return True
