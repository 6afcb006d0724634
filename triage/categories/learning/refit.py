"""Fits stale categories, many changes at a time. A refit writes only the model."""

from collections.abc import Collection, Sequence
from dataclasses import astuple, replace
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone
from scipy.special import expit

from ranking.fitting import CategoryFitter
from ranking.labels import Labels, labels_from, most_plain_noes
from ranking.model import WordModel
from ranking.shared import is_trusted
from triage.categories.access.restrictions import restrict_rows
from triage.categories.access.visibility import unrestricted_rows
from triage.categories.backlog import REFIT_JOB, awaited_categories, failed_refits
from triage.categories.learning.queues import PAGED_VERSION_LIFE, waiting_rows
from triage.categories.learning.scores import Ranker, keyword_matches
from triage.categories.learning.summaries import prepare_panels
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.id_sets import packed
from triage.categories.matrix.vocabulary import corpus_of, stored_stemmer
from triage.categories.models import Category, Cause, Ledger, ModelVersion, TrainingSet
from triage.categories.scheme import linked, with_descendants
from triage.categories.screen.holds import restrict_keyword_matches
from triage.core.failures import attempt

SAMPLE_MESSAGES = 12_000
MOST_LABELS = 10_000  # of each answer, newest first
MOST_IMPLIED_NOES = 50_000  # newest first, before they are thinned
MOST_PEER_LABELS = 500
NO_LABELS = Labels(np.zeros(0, np.intp), np.zeros(0, bool))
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
        fitting, versions, is_interrupted = None, [], False
        for category in group:
            with attempt(REFIT_JOB, category.pk):
                if category.restricted and category.pk in failed:
                    restrict_keyword_matches(category)  # Secrecy must not wait for a fit that keeps failing.
                fitting = fitting or Fitting(current_matrix(), group)
                version = fitting.version_for(category)
                Ranker(category, version).prepare(fitting.matrix, len(group))
                if len(group) == 1:
                    _publish([version], entries)
                else:
                    versions.append(version)
            if is_interrupted := newly_awaited.exists():
                break
        if versions:
            with attempt(REFIT_JOB, versions[0].category_id):
                _publish(versions, entries)
        if is_interrupted:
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
        # Each list shapes the others' priors, so a restricted one would show in an open model's weights.
        scheme = linked(Category.objects.prefetch_related("keywords"))
        everyone = [each for each in scheme if not each.restricted or each.pk in cleared]
        self.matrix = matrix
        self.keywords = {each.slug: [word.pattern() for word in each.keywords.all()] for each in everyone}
        self._judged = _oldest_first(matrix, usable & matrix.read.any())
        self._answers = [sets[self._judged] for sets in (matrix.accepted, matrix.rejected, matrix.implied)]
        # Open categories also learn from what the others accept.
        peers = [] if cleared else [each for each in everyone if not each.restricted]
        fitted = set(categories)
        labelled = {each.slug: self._peer_labels(each) for each in peers if each not in fitted}
        labelled |= {each.slug: self._labels(each) for each in everyone if each in fitted}
        self.sample = _sample(_oldest_first(matrix, usable))
        self.rows = np.unique(np.concatenate([self.sample, *(each.rows for each in labelled.values())]))
        self.labels = {
            slug: each._replace(rows=np.searchsorted(self.rows, each.rows)) for slug, each in labelled.items()
        }
        self.messages = packed(matrix, self.rows)
        self.corpus, self.word_ids = corpus_of(matrix, self.rows)
        self.fitter = CategoryFitter(
            self.corpus, stored_stemmer(), self.keywords, labels=self.labels if peers else None
        )

    def version_for(self, category: Category) -> ModelVersion:
        labels = self.labels.get(category.slug, NO_LABELS)  # It may have been removed meanwhile.
        keywords = self.keywords.get(category.slug, [])
        model = self.fitter.fit(category.slug, *labels)
        if len(self.rows) > len(self.sample):
            # Labelled messages belong more often than others, so they would make the category seem larger.
            scores = model.score(self.corpus.bag, keyword_matches(self.matrix, keywords)[self.rows])
            model = replace(model, share=float(expit(scores[np.searchsorted(self.rows, self.sample)]).mean()))
        yes_count, no_count = labels.counts
        version = ModelVersion(
            category=category,
            keywords=[astuple(keyword) for keyword in keywords],
            yes_count=yes_count,
            no_count=no_count,
            weights=model.renumbered(self.word_ids).to_bytes(),
        )
        version.training_set = TrainingSet(messages=self.messages)
        version.trusted = is_trusted(version.yes_count, version.no_count)
        if version.trusted and category.restricted:
            version.trusted = self._guesses_well(Ranker(category, version), labels.rows, labels.answers)
        return version

    def _labels(self, category: Category) -> Labels:
        accepted, rejected, implied = self._answered_rows(category)
        implied = implied[-MOST_IMPLIED_NOES:]
        matches = keyword_matches(self.matrix, self.keywords[category.slug])
        most = min(most_plain_noes(len(self.keywords)), MOST_LABELS)
        return labels_from(accepted[-MOST_LABELS:], rejected[-MOST_LABELS:], implied, matches, most)

    def _peer_labels(self, category: Category) -> Labels:
        accepted, *noes = (rows[-MOST_PEER_LABELS:] for rows in self._answered_rows(category))
        rows = np.concatenate([accepted, *noes])
        return Labels(rows, np.arange(len(rows)) < len(accepted))

    def _answered_rows(self, category: Category) -> tuple[Rows, Rows, Rows]:
        """Those with a yes, here or in a category below, those with a no, and those with an implied no."""
        yeses, noes, implied = self._answers
        is_yes = yeses.has(*(each.pk for each in with_descendants(category)))
        is_implied = implied.has(category.pk) & (not category.restricted)
        return (
            self._judged[is_yes],
            self._judged[noes.has(category.pk) & ~is_yes],
            self._judged[is_implied & ~is_yes],
        )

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


def _oldest_first(matrix: Matrix, mask: Mask) -> Rows:
    """A message that is read again gets a new row, so after a spelling rule the last rows are all alike."""
    rows = np.flatnonzero(mask)
    return rows[np.argsort(matrix.message_id[rows], kind="stable")]


def _sample(rows: Rows) -> Rows:
    """Half from the newest, whose words matter most, and half spread over the rest."""
    if len(rows) <= SAMPLE_MESSAGES:
        return rows
    half = SAMPLE_MESSAGES // 2
    return np.concatenate([rows[np.linspace(0, len(rows) - half - 1, half, dtype=int)], rows[-half:]])


def _publish(versions: Sequence[ModelVersion], entries: int) -> None:
    """All at once, since a shared queue must be worked out again whenever any of its models changes."""
    prepare_panels(current_matrix(), versions)
    now, ids = timezone.now(), [version.category_id for version in versions]
    with transaction.atomic():
        # The versions that these replace stay for now: a page may be about to hand out their cursor.
        theirs = ModelVersion.objects.filter(category__in=ids)
        older = theirs.exclude(pk__in=theirs.values("category").annotate(last=Max("pk")).values("last"))
        unused = Q(paged_at=None, created_at__lt=now - UNUSED_VERSION_LIFE)
        older.filter(unused | Q(paged_at__lt=now - PAGED_VERSION_LIFE)).only("pk").delete()
        remaining = set(Category.objects.filter(pk__in=ids).values_list("pk", flat=True))
        versions = [version for version in versions if version.category_id in remaining]
        for version in versions:
            # This keeps it no longer than no date would. But SQLite rewrites the weights when an empty
            # column is filled, and the first page of the shared queue would wait for that.
            version.paged_at = now - PAGED_VERSION_LIFE + UNUSED_VERSION_LIFE
            version.save()
        TrainingSet.objects.bulk_create(version.training_set for version in versions)
    for version in versions:
        if version.category.restricted:
            _hold_by(version)
    with transaction.atomic():
        for version in versions:
            Category.objects.filter(pk=version.category_id).update(
                fitted_changes=version.category.changes, fitted_entries=entries
            )


def _hold_by(version: ModelVersion) -> None:
    category = version.category
    restrict_keyword_matches(category)  # Finishes the work of a keyword edit that was cut short.
    if version.trusted:
        matrix = current_matrix()
        ranker = Ranker(category, version)
        likely = (ranker.scores(matrix) > 0) & ~ranker.matches(matrix)  # A match may be a spelling guess.
        restrict_rows(category, matrix, likely & waiting_rows(matrix, category), Cause.MODEL)
