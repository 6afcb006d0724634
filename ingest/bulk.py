"""Reads and writes many rows without model instances, which are most of the cost of `bulk_create`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

MAX_PARAMETERS = 10_000
# The database drivers take these values as they are.
PLAIN_FIELDS = (
    models.IntegerField,
    models.FloatField,
    models.BooleanField,
    models.CharField,
    models.TextField,
    models.ForeignKey,
)


def insert_rows(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    skip_conflicts: bool = False,
    returning: Sequence[str] = (),
) -> list[tuple[Any, ...]]:
    """Insert rows in order, and give the `returning` columns of those inserted, in any order.

    Columns that are left out get their field's default, worked out once for all rows.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    given, omitted = _fields(model, tuple(columns))
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in omitted]
    names = ", ".join(f'"{field.column}"' for field in (*given, *omitted))
    width = len(given) + len(omitted)
    ending = " ON CONFLICT DO NOTHING" if skip_conflicts else ""
    if returning:
        ending += " RETURNING " + ", ".join(f'"{name}"' for name in returning)
    inserted: list[tuple[Any, ...]] = []
    rows = iter(rows)
    with connection.cursor() as cursor:
        while chunk := list(islice(rows, MAX_PARAMETERS // width)):
            values = list(chain.from_iterable([(*row, *defaults) for row in chunk]))
            moments: dict[int, Any] = {}  # Rows and columns often share a time, which is converted once.
            for position, field in enumerate(given):
                if isinstance(field, models.DateTimeField):
                    adapt = connection.ops.adapt_datetimefield_value
                    values[position::width] = _converted(values[position::width], adapt, moments)
                elif not isinstance(field, PLAIN_FIELDS):
                    prepare = partial(field.get_db_prep_save, connection=connection)
                    values[position::width] = _converted(values[position::width], prepare, {})
            marks = ", ".join([f"({_marks(width)})"] * len(chunk))
            cursor.execute(f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES {marks}{ending}', values)
            if returning:
                inserted += cursor.fetchall()
    return inserted


def pairs(
    model: type[models.Model], key: str, value: str, keys: Iterable[Any], where: str = "TRUE"
) -> Iterator[tuple[Any, Any]]:
    """The columns `key` and `value` of the rows that hold any of these keys. `where` is fixed SQL."""
    query = f'SELECT "{key}", "{value}" FROM "{model._meta.db_table}" WHERE {where} AND "{key}" IN '
    remaining = iter(keys)
    while chunk := list(islice(remaining, MAX_PARAMETERS)):
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(f"{query}({_marks(len(chunk))})", chunk)
            yield from cursor.fetchall()


class _JSONList(models.Aggregate):
    function, output_field = "JSONB_AGG", models.JSONField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, function="JSON_GROUP_ARRAY", **context)


def columns_of(rows: models.QuerySet[Any], *names: str) -> list[list[Any]]:
    """A list for each of these columns of text or integers, all in one order.

    They come as one row, since a driver gives up the interpreter's lock for each, and must win it back.
    """
    lists = rows.aggregate(**{f"column_{at}": _JSONList(name) for at, name in enumerate(names)})
    return [lists[f"column_{at}"] or [] for at in range(len(names))]


def ids_by(
    model: type[models.Model], column: str, values: Iterable[Any], where: str = "TRUE"
) -> dict[Any, int]:
    """The ids of the rows that hold these values in a unique column."""
    return dict(pairs(model, column, "id", values, where))


def _marks(count: int) -> str:
    return ", ".join(["%s"] * count)


@cache
def _fields(model: type[models.Model], columns: tuple[str, ...]) -> tuple[list[Any], list[Any]]:
    given = [model._meta.get_field(column) for column in columns]
    rest = [field for field in model._meta.concrete_fields if field not in given]
    return given, [field for field in rest if not field.primary_key and not field.has_db_default()]


def _converted(values: list[Any], convert: Callable[[Any], Any], known: dict[int, Any]) -> list[Any]:
    """Each object is converted once. `known` has the results so far, by the object's id."""
    keys = [*map(id, values)]
    distinct = dict(zip(keys, values, strict=True))
    known |= {key: convert(value) for key, value in distinct.items() if key not in known}
    return [*map(known.__getitem__, keys)]
