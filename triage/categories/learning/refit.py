"""Fits stale categories, many changes at a time. A refit writes only the model."""

from collections.abc import Collection, Sequence
from dataclasses import astuple
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from ranking.fitting import CategoryFitter
from ranking.model import WordModel
from ranking.shared import is_trusted
from triage.categories.access.restrictions import restrict_rows
from triage.categories.access.visibility import unrestricted_rows
from triage.categories.backlog import REFIT_JOB, awaited_categories, failed_refits
from triage.categories.learning.queues import PAGED_VERSION_LIFE, waiting_rows
from triage.categories.learning.scores import Ranker
from triage.categories.matrix.arrays import Matrix, Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.category_sets import CategorySets
from triage.categories.matrix.vocabulary import corpus_of, stored_stemmer
from triage.categories.models import Category, Cause, Ledger, ModelVersion
from triage.categories.scheme import linked, with_descendants
from triage.categories.screen.holds import restrict_keyword_matches
from triage.core.failures import attempt

SAMPLE_MESSAGES = 12_000
MOST_LABELS = 10_000  # of each answer, newest first
MOST_PEER_LABELS = 500
NO_LABELS = np.zeros(0, np.intp), np.zeros(0, bool)
FOLDS = 3
FEWEST_GUESSES = 10
UNUSED_VERSION_LIFE = timedelta(minutes=1)


def refit_categories(categories: Sequence[Category], failed: Collection[int] = ()) -> None:
    """`categories` must be read before this call, so that changes made during it leave them stale.

    One whose fit fails stays stale, and keeps its last model. `failed` has the ids of those that did before.
    """
    entries = Ledger.load().entries
    awaited = [each.pk for each in categories if each.edited_changes > each.fitted_changes]
    newly_awaited = (
        awaited_categories().exclude(pk__in=awaited).exclude(pk__in=failed_refits().values("item"))
    )
    for group in _groups(categories, failed):
        fitting = None
        for category in group:
            with attempt(REFIT_JOB, category.pk):
                if category.restricted and category.pk in failed:
                    restrict_keyword_matches(category)  # Secrecy must not wait for a fit that keeps failing.
                fitting = fitting or Fitting(current_matrix(), group)
                version = fitting.version_for(category)
                Ranker(category, version).prepare(fitting.matrix)
                _publish(category, version)
                Category.objects.filter(pk=category.pk).update(
                    fitted_changes=category.changes, fitted_entries=entries
                )
            if newly_awaited.exists():
                return


def _groups(categories: Sequence[Category], failed: Collection[int]) -> list[list[Category]]:
    """The categories to fit together. A held message trains only the categories that hold it.

    One that failed before goes last and alone. It then needs less memory, and cannot hold up the others.
    """
    sound = [each for each in categories if each.pk not in failed]
    groups = [[each for each in sound if not each.restricted]]
    groups += [[each] for each in sound if each.restricted]
    return groups + [[each] for each in categories if each.pk in failed]


class Fitting:
    """The labelled messages of some categories and a sample of the rest, prepared once for them all."""

    def __init__(self, matrix: Matrix, categories: Sequence[Category]) -> None:
        cleared = [category.pk for category in categories if category.restricted]
        usable = unrestricted_rows(matrix, cleared)
        everyone = linked(Category.objects.all())
        self.keywords = {each.slug: each.patterns() for each in everyone}
        # Open categories also learn from what the others accept.
        peers = [] if cleared else [each for each in everyone if not each.restricted]
        judged = np.flatnonzero(usable & matrix.read.any())
        verdicts = matrix.accepted[judged], matrix.rejected[judged], matrix.implied[judged]
        labelled = {each.slug: _labels(verdicts, judged, each, MOST_PEER_LABELS) for each in peers}
        labelled |= {
            each.slug: _labels(verdicts, judged, each, MOST_LABELS) for each in everyone if each in categories
        }
        self.matrix = matrix
        self.rows = np.unique(
            np.concatenate([_sample(np.flatnonzero(usable)), *(rows for rows, _ in labelled.values())])
        )
        self.labels = {
            slug: (np.searchsorted(self.rows, rows), answers) for slug, (rows, answers) in labelled.items()
        }
        self.corpus, self.word_ids = corpus_of(matrix, self.rows)
        self.fitter = CategoryFitter(
            self.corpus, stored_stemmer(), self.keywords, labels=self.labels if peers else None
        )

    def version_for(self, category: Category) -> ModelVersion:
        rows, labels = self.labels.get(category.slug, NO_LABELS)  # It may have been removed meanwhile.
        model = self.fitter.fit(category.slug, rows, labels)
        version = ModelVersion(
            category=category,
            keywords=[astuple(keyword) for keyword in self.keywords.get(category.slug, [])],
            yes_count=int(labels.sum()),
            no_count=int((~labels).sum()),
            weights=model.renumbered(self.word_ids).to_bytes(),
        )
        version.trusted = is_trusted(version.yes_count, version.no_count)
        if version.trusted and category.restricted:
            version.trusted = self._guesses_well(Ranker(category, version), rows, labels)
        return version

    def _guesses_well(self, ranker: Ranker, rows: Rows, labels: np.ndarray) -> bool:
        """Whether, in cross-validation, most of what it would hold without a keyword is right."""
        matches = ranker.matches(self.matrix)[self.rows[rows]]
        fold = np.arange(len(rows)) % FOLDS
        guessed = np.zeros(len(rows), bool)
        for held_out in (fold == number for number in range(FOLDS)):
            model: WordModel = self.fitter.fit(ranker.category.slug, rows[~held_out], labels[~held_out])
            guessed[held_out] = model.score(self.corpus.bag[rows[held_out]], matches[held_out]) > 0
        outcomes = labels[guessed & ~matches]
        # The precision must be above one half by at least one standard error.
        return len(outcomes) >= FEWEST_GUESSES and bool(outcomes.mean() > 0.5 + 0.5 / np.sqrt(len(outcomes)))


def _labels(
    verdicts: Sequence[CategorySets], judged: Rows, category: Category, most: int
) -> tuple[Rows, np.ndarray]:
    """`verdicts` are the categories that accepted each judged row, rejected it, and have an implied no."""
    yeses, noes, implied = verdicts
    is_yes = yeses.has(*(each.pk for each in with_descendants(category)))
    is_no = noes.has(category.pk) | (implied.has(category.pk) & (not category.restricted))
    accepted, rejected = judged[is_yes][-most:], judged[is_no & ~is_yes][-most:]
    return np.concatenate([accepted, rejected]), np.arange(len(accepted) + len(rejected)) < len(accepted)


def _sample(rows: Rows) -> Rows:
    """Half from the newest, whose words matter most, and half spread over the rest."""
    if len(rows) <= SAMPLE_MESSAGES:
        return rows
    half = SAMPLE_MESSAGES // 2
    return np.concatenate([rows[np.linspace(0, len(rows) - half - 1, half, dtype=int)], rows[-half:]])


def _publish(category: Category, version: ModelVersion) -> None:
    now = timezone.now()
    with transaction.atomic():
        if not Category.objects.filter(pk=category.pk).exists():
            return
        # The version that this one replaces stays for now: a page may be about to hand out its cursor.
        older = category.versions.exclude(
            pk__in=list(category.versions.order_by("-pk").values_list("pk", flat=True)[:1])
        )
        unused = Q(paged_at=None, created_at__lt=now - UNUSED_VERSION_LIFE)
        older.filter(unused | Q(paged_at__lt=now - PAGED_VERSION_LIFE)).only("pk").delete()
        version.save()
    if category.restricted:
        restrict_keyword_matches(category)  # Finishes the work of a keyword edit that was cut short.
        if version.trusted:
            matrix = current_matrix()
            ranker = Ranker(category, version)
            likely = (ranker.scores(matrix) > 0) & ~ranker.matches(matrix)  # A match may be a spelling guess.
            restrict_rows(category, matrix, likely & waiting_rows(matrix, category), Cause.MODEL)
