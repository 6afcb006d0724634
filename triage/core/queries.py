"""Django takes longer to build most of our queries than the database takes to answer them."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import TypeVar, cast

from django.db.models import QuerySet

Build = TypeVar("Build", bound=Callable[..., QuerySet])

MOST_KEPT = 256  # for each function


def built_once(build: Build) -> Build:
    """For a query that depends only on its arguments. It keeps no rows, since each caller runs a copy."""
    kept = lru_cache(MOST_KEPT)(build)

    @wraps(build)
    def copy(*arguments: Hashable) -> QuerySet:
        return kept(*arguments).all()

    return cast(Build, copy)
