"""Starting, running and finding experiments."""

from dataclasses import asdict, replace

import numpy as np
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.subprocesses import run_in_subprocess
from lexicons.errors import InputError
from ranking.lab.examples import classes_of
from ranking.lab.settings import Settings
from triage.accounts.models import User
from triage.analysis.lab.child import result_fields
from triage.analysis.lab.models import Experiment
from triage.analysis.lab.sources import source_of
from triage.analysis.lab.tables import tables_of
from triage.categories.access.visibility import worked_categories
from triage.categories.models import Strength
from triage.core.tasks import PENDING
from triage.core.wakeups import wake

MAX_PENDING = 10
MAX_SAVED = 200


def experiments_of(user: User) -> QuerySet[Experiment]:
    """The experiments on the user's categories and tables. `reports` decides what each one shows."""
    theirs = Q(category__in=worked_categories(user)) | Q(table__in=tables_of(user))
    found = Experiment.objects.filter(theirs).select_related("user", "category", "table")
    return found.defer("packed_ids", "predictions", "features")


def start(experiment: Experiment, settings: Settings) -> Experiment:
    """Saves a new experiment, with the category's keywords as they are now if it needs some."""
    mine = Experiment.objects.filter(user=experiment.user)
    if mine.filter(progress__in=PENDING).count() >= MAX_PENDING:
        raise InputError(_("You have %d experiments waiting. Let one finish first.") % MAX_PENDING)
    if mine.count() >= MAX_SAVED:
        raise InputError(_("You have %d experiments. Delete one first.") % MAX_SAVED)
    if experiment.table and experiment.label_column not in experiment.table.columns:
        raise InputError(_("Choose the table's column of labels."))
    if not set(settings.columns) <= set(source_of(experiment.user, experiment).columns):
        raise InputError(_("Choose feature columns among those offered. The labels cannot be one."))
    if settings.learner != "pooled":
        settings = replace(settings, keywords=())
    elif experiment.category and not settings.keywords:
        listed = experiment.category.keywords.exclude(strength=Strength.EXCLUSION)
        settings = replace(settings, keywords=list(listed.values_list("text", flat=True)))
    settings.check()
    experiment.options = asdict(settings)
    experiment.save()
    wake("lab.run_experiments")
    return experiment


def perform(experiment: Experiment) -> None:
    """An erasure meanwhile puts the experiment back to waiting, and then this result is dropped."""
    running = Experiment.objects.filter(pk=experiment.pk, progress=Experiment.Progress.RUNNING)
    if not experiments_of(experiment.user).filter(pk=experiment.pk).exists():
        raise InputError(_("Its author no longer has access to these messages."))
    running.update(packed_ids=b"")
    ids, examples = source_of(experiment.user, experiment).gather(experiment.settings.columns)
    running.update(packed_ids=np.array(ids, "<i8").tobytes())
    classes_of(examples.labels)  # Bad input is refused before a subprocess starts.
    fields = run_in_subprocess(result_fields, examples, experiment.settings)
    running.update(progress=Experiment.Progress.DONE, **fields)
