"""Which value a message has, for one reader.

A field of the message has that message's own value. A field of the person has the last value of any of
their messages that the reader may see, except that a held message gives nothing to an open one.
The rule is given for the database and for the matrix, and a test holds the two together.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, reduce
from operator import or_

import numpy as np
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, QuerySet
from numpy.typing import NDArray

from ingest.id_lists import id_list
from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import holds_on, visible_messages, visible_rows
from triage.categories.matrix.arrays import Mask, Matrix
from triage.core.abilities import Can
from triage.fields.catalogue import field_named, group_named
from triage.fields.columns import codes_of
from triage.fields.models import Field, Group, Value, all_fields


def sees_individuals(user: User) -> bool:
    """Those who work on messages. A viewer gets only tables."""
    return user.can(Can.DECIDE)


def values_of(user: User, message_ids: Collection[int]) -> dict[int, dict[Field, Group]]:
    """For each message, its known values, in the order of the fields."""
    if not sees_individuals(user):
        return {pk: {} for pk in message_ids}
    return values_among(visible_messages(user), message_ids)


def values_among(readable: QuerySet[Message], message_ids: Collection[int]) -> dict[int, dict[Field, Group]]:
    """The same for a reader who is not staff, such as a partner."""
    found: dict[int, dict[Field, Group]] = {pk: {} for pk in message_ids}
    asked = Message.objects.filter(pk__in=list(found))
    # For an OR in place of this union, PostgreSQL would read every message.
    related = asked.values("pk").union(Message.objects.filter(sender__in=asked.values("sender")).values("pk"))
    stored = list(Value.objects.filter(message__in=related).values_list("message", "field", "value"))
    if not stored:
        return found
    needed = readable.filter(pk__in=id_list([*found, *(pk for pk, _field, _value in stored)]))
    rows = needed.values_list("pk", "sender", Exists(holds_on("pk")))
    facts = {pk: (sender or -pk, is_held) for pk, sender, is_held in rows}
    fields, group_of = {field.pk: field for field in all_fields()}, cache(Field.group_of)

    def owner(field: Field, pk: int) -> int:
        return facts[pk][0] if field.about == Field.About.PERSON else -pk

    last: dict[tuple[int, int], dict[bool, str]] = defaultdict(dict)  # for held messages, and for open ones
    for pk, field_id, value in stored:
        if pk in facts and field_id in fields:
            last[field_id, owner(fields[field_id], pk)] |= {True: value, facts[pk][1]: value}
    for pk in found.keys() & facts.keys():
        for field in fields.values():
            if group := group_of(field, last[field.pk, owner(field, pk)].get(facts[pk][1], "")):
                found[pk][field] = group
    return found


def plain(values: dict[Field, Group]) -> dict[str, str]:
    """As the API gives them."""
    return {field.slug: group.value for field, group in values.items()}


def people_of(matrix: Matrix) -> NDArray[np.int64]:
    """A number for the person of each row. A message without a sender counts as a person."""
    return np.where(matrix.sender > 0, matrix.sender.astype(np.int64) + len(matrix), np.arange(len(matrix)))


def matching_rows(user: User, matrix: Matrix, wanted: str) -> Mask:
    """For a filter such as `sex:F,age:12-17,age:18-24`. Nothing after the colon means unknown."""
    if not sees_individuals(user):
        raise PermissionDenied
    codes: dict[Field, list[int]] = defaultdict(list)
    for name, _colon, value in (part.partition(":") for part in wanted.split(",")):
        field = field_named(name)
        codes[field].append(field.groups.index(group_named(field, value)) if value else len(field.groups))
    readable = visible_rows(user, matrix)
    mask = np.ones(len(matrix), bool)
    for field, wanted_codes in codes.items():
        found = codes_of(field, matrix, readable)
        mask &= reduce(or_, (found == code for code in wanted_codes))
    return mask
