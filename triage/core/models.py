from collections.abc import Callable
from functools import cache
from typing import Self

from django.db import models

from triage.core.prepared import prepared


class Singleton(models.Model):
    """A table of settings with one row, which holds the defaults until it is first saved."""

    class Meta:
        abstract = True

    @classmethod
    def load(cls) -> Self:
        return next(iter(_row_query(cls)()), None) or cls(pk=1)


@cache
def _row_query(model: type[models.Model]) -> Callable[[], models.QuerySet]:
    return prepared(lambda: model._default_manager.filter(pk=1))
