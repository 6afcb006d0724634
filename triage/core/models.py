from typing import Self

from django.db import models


class Singleton(models.Model):
    """A table of settings with one row, which holds the defaults until it is first saved."""

    class Meta:
        abstract = True

    @classmethod
    def load(cls) -> Self:
        return cls._default_manager.filter(pk=1).first() or cls(pk=1)
