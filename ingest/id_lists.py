"""Many ids as one parameter. Django prepares each item of a list, which can cost more than the query."""

import json
from collections.abc import Iterable

from django.db import connection
from django.db.models import BigIntegerField
from django.db.models.expressions import RawSQL


def id_list(ids: Iterable[int | None]) -> RawSQL:
    """For an `__in` lookup."""
    ordered = sorted({each for each in ids if each is not None})
    if connection.vendor == "postgresql":
        return RawSQL(
            "SELECT unnest(%s::bigint[])", ["{" + ",".join(map(str, ordered)) + "}"], BigIntegerField()
        )
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ordered)], BigIntegerField())
