"""Rows that each stand for one long piece of work in the slow queue."""

from collections.abc import Callable
from typing import TypeVar

from django.db import models
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from lexicons.errors import InputError
from triage.core.pacing import Pacer

MOST_ATTEMPTS = 3
DELETED_AT_ONCE = 500


class Task(models.Model):
    class Progress(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    created_at = models.DateTimeField(default=timezone.now)
    progress = models.CharField(max_length=10, choices=Progress.choices, default=Progress.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def is_pending(self) -> bool:
        return self.progress in PENDING


PENDING = (Task.Progress.WAITING, Task.Progress.RUNNING)
SomeTask = TypeVar("SomeTask", bound=Task)


def run_next(tasks: QuerySet[SomeTask], perform: Callable[[SomeTask], None]) -> int:
    """Only for a job that is not shared, where a running task was interrupted. `perform` marks it done."""
    task = tasks.filter(progress__in=PENDING).order_by("pk").first()
    if task is None:
        return 0
    row = tasks.filter(pk=task.pk)
    try:
        if task.attempts >= MOST_ATTEMPTS:
            raise InputError(_("This was cut short several times. An admin can look at the server's log."))
        row.update(progress=Task.Progress.RUNNING, attempts=F("attempts") + 1)
        perform(task)
    except InputError as error:
        row.update(progress=Task.Progress.FAILED, error=str(error))
    return 1


def delete_gradually(rows: QuerySet, at_once: int = DELETED_AT_ONCE) -> None:
    """Deletes in short transactions, so that intake never waits for long."""
    pacer = Pacer()
    while some := list(rows.values_list("pk", flat=True)[:at_once]):
        with pacer.turn():
            rows.model.objects.filter(pk__in=some).delete()
