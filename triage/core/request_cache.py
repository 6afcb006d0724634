"""Lets one request read something from the database once, however many parts of it ask.

Nothing is kept outside a request, so workers, commands and streamed downloads always read afresh.
A request's first write ends the caching, so the request sees what it changed, and what it checks
under a lock is current.
"""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

from django.db import connection
from django.http import HttpRequest, HttpResponseBase

from triage.core.middleware import Handler

Read = TypeVar("Read", bound=Callable[..., Any])

_results: ContextVar[dict[Hashable, Any] | None] = ContextVar("results", default=None)


def once_per_request(read: Read) -> Read:
    """The arguments must be hashable, and callers must not change the result."""

    @wraps(read)
    def cached(*arguments: Hashable) -> Any:
        if (results := _results.get()) is None:
            return read(*arguments)
        if (read, arguments) not in results:
            results[read, arguments] = read(*arguments)
        return results[read, arguments]

    return cast(Read, cached)


def cache_reads(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        token = _results.set({})
        try:
            with connection.execute_wrapper(_stop_at_a_write):
                return get_response(request)
        finally:
            _results.reset(token)

    return middleware


def _stop_at_a_write(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
    if not sql.lstrip("(").startswith("SELECT"):  # On PostgreSQL, the parts of a union are in brackets.
        _results.set(None)
    return execute(sql, *arguments)
