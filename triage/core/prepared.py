"""Queries whose SQL is built once. On a busy page, building one takes ten times as long as running it."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime
from functools import cache, partial, wraps
from itertools import count
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL
from django.utils.functional import cached_property

# Lists are padded to one of these lengths, so that few statements are kept.
LIST_LENGTHS = (1, 8, 32, 64)

Build = TypeVar("Build", bound=Callable[..., QuerySet])


def prepared(build: Build) -> Build:
    """For a function that only hands its arguments to look-ups: ids, rows, texts, times or lists of them.

    It may read nothing else that changes, not even the clock. Its result can be refined like any queryset,
    which is then built in the usual way.
    """

    @wraps(build)
    def bind(*arguments: Any) -> QuerySet:
        values = [_values_of(argument) for argument in arguments]
        if not all(values):
            return build(*arguments)
        statement = _statement(build, *map(len, values))
        return _Prepared(partial(build, *arguments), statement, values)

    return cast(Build, bind)


def _values_of(argument: Any) -> list[Any]:
    """Nothing for what the ORM treats specially, such as None, an empty list or too large a number."""
    if isinstance(argument, list):
        if not 0 < len(argument) <= LIST_LENGTHS[-1] or not all(items := list(map(_values_of, argument))):
            return []
        length = min(length for length in LIST_LENGTHS if length >= len(items))
        return [value for (value,) in items + items[-1:] * (length - len(items))]
    if isinstance(argument, Model):
        return _values_of(argument.pk)
    if isinstance(argument, datetime):
        return [connection.ops.adapt_datetimefield_value(argument)]
    return [argument] if type(argument) is str or (type(argument) is int and abs(argument) < 2**63) else []


class _Blank(NamedTuple):
    argument: int
    item: int


class _Statement:
    def __init__(self, queryset: QuerySet) -> None:
        self.queryset, self.compiler = queryset, queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = self.compiler.as_sql()

    def run(self, values: list[list[Any]]) -> list[Any]:
        database = connections[DEFAULT_DB_ALIAS]
        filled = [values[at.argument][at.item] if type(at) is _Blank else at for at in self.parameters]
        call = self._planned(database, filled) if database.vendor == "postgresql" else (self.sql, filled)
        queryset, compiler = self.queryset.all(), copy(self.compiler)
        vars(compiler).update(connection=database, as_sql=lambda: call)
        vars(queryset.query).update(get_compiler=lambda *_, **__: compiler)
        return list(queryset)

    def _planned(self, database: Any, filled: list[Any]) -> tuple[str, list[Any]]:
        """PostgreSQL too takes longer to plan these than to run them, unless it is asked to keep the plan."""
        given = [value for value, at in zip(filled, self.parameters, strict=True) if type(at) is _Blank]
        # A number may be too large for the column that it is compared with.
        types = tuple("bigint" if type(value) is int else "unknown" for value in given)
        database.close_if_health_check_failed()
        database.ensure_connection()
        names = _plans.setdefault(database.connection, {})
        if (self, types) not in names:
            name, numbers = f"prepared_{len(names)}", count(1)
            marks = tuple(f"${next(numbers)}" if type(at) is _Blank else "%s" for at in self.parameters)
            with database.wrap_database_errors, database.connection.cursor() as cursor:
                cursor.execute(
                    f"PREPARE {name}{_bracketed(types)} AS {self.sql.replace('%%', '%%%%') % marks}",
                    [at for at in self.parameters if type(at) is not _Blank],
                )
            names[self, types] = name
        return f"EXECUTE {names[self, types]}{_bracketed(['%s'] * len(given))}", given


_plans: WeakKeyDictionary[Any, dict[tuple[_Statement, tuple[str, ...]], str]] = WeakKeyDictionary()


def _bracketed(items: Sequence[str]) -> str:
    return f"({', '.join(items)})" if items else ""


@cache
def _statement(build: Callable[..., QuerySet], *lengths: int) -> _Statement:
    blanks = [
        RawSQL(", ".join(["%s"] * length), [_Blank(argument, item) for item in range(length)])
        for argument, length in enumerate(lengths)
    ]
    return _Statement(build(*blanks))


class _Prepared(QuerySet):
    def __init__(self, build: Callable[[], QuerySet], statement: _Statement, values: list[list[Any]]) -> None:
        vars(self).update(vars(statement.queryset))
        self._build, self._run = build, partial(statement.run, values)

    @cached_property
    def _usual(self) -> QuerySet:
        return self._build()

    @property
    def query(self) -> Any:  # type: ignore[override]
        return self._usual.query

    def _clone(self) -> QuerySet:
        return self._usual.all()

    def _fetch_all(self) -> None:
        if self._result_cache is None:
            self._result_cache = self._run()
