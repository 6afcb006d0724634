"""Learns urgency from staff, in the slow worker."""

from datetime import timedelta
from functools import partial

import numpy as np
from django.db import transaction
from django.utils import timezone

from ingest.languages import message_languages
from ingest.models import Message
from ranking.urgency.fitting import AGREEMENT_WEIGHT, Examples, fit_urgency, held_out_scores
from ranking.urgency.paper import indicative_words
from ranking.urgency.roc import FEWEST_OF_EACH, POLICIES, enough_examples
from triage.categories.access.visibility import unrestricted_rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Entry, Ledger, State
from triage.desk.inbox.models import Event
from triage.detection.alerts.models import UrgencyFit, UrgencySettings
from triage.detection.alerts.policy import curve_of
from triage.detection.alerts.scoring import stored_evidence

MOST_MARKS = 20_000
MOST_HANDLED = 5000
WORDS_SHOWN = 15
# Handled messages send no signal, and erased ones must leave the model.
REFRESH = timedelta(hours=1)


def fit_is_due() -> bool:
    changes, fit = (
        UrgencySettings.load().changes,
        UrgencyFit.objects.only("changes", "created_at", "revision").last(),
    )
    if fit is None:
        return changes > 0
    is_old = fit.created_at < timezone.now() - REFRESH and fit.revision != Ledger.load().revision
    return is_old or fit.changes != changes


def learn() -> None:
    fit = UrgencyFit(changes=UrgencySettings.load().changes, revision=Ledger.load().revision)
    examples, fit.marks = _examples()
    fitter = partial(fit_urgency, languages=message_languages(), keep_level=True)
    fit.weights = fitter(examples).to_bytes()
    if fit.marks >= FEWEST_OF_EACH and enough_examples(examples.urgent):
        scores = held_out_scores(examples, fitter).round(4)
        fit.urgent_scores, fit.other_scores = (
            scores[examples.urgent].tolist(),
            scores[~examples.urgent].tolist(),
        )
        fit.words = indicative_words(examples, WORDS_SHOWN)
    with transaction.atomic():
        fit.save()
        UrgencyFit.objects.exclude(pk=fit.pk).delete()
        policy = UrgencySettings.load().policy
        if policy in POLICIES and (curve := curve_of(fit)):
            UrgencySettings.objects.filter(policy=policy).update(
                threshold=min(curve.point(policy).threshold, 1)
            )


def _examples() -> tuple[Examples, int]:
    """Marks, and the messages that staff dealt with and left as they were; also how many are marks.

    People mostly mark what the model got wrong. From marks alone it would learn to do the opposite.
    """
    marked = Entry.objects.filter(urgent_marked__isnull=False).order_by("-pk")
    marks = dict(marked.values_list("pk", "urgent_marked")[:MOST_MARKS])
    decided = Event.objects.filter(kind__in=[Event.Kind.YES, Event.Kind.DISMISS, Event.Kind.SPAM])
    decided = decided.exclude(message__source=Message.Source.IMPORT).order_by("-pk")
    handled = decided.values_list("message_id", flat=True)[:MOST_HANDLED] if marks else []
    matrix = current_matrix()
    is_closed = matrix.state != State.OPEN.value
    is_example = matrix.mask_of(marks) | (matrix.mask_of(handled) & (is_closed | matrix.accepted.any()))
    rows = np.flatnonzero(is_example & unrestricted_rows(matrix))
    is_marked = matrix.mask_of(marks)[rows]
    urgent = np.where(
        is_marked, matrix.mask_of(pk for pk in marks if marks[pk])[rows], (matrix.urgent & ~is_closed)[rows]
    )
    # Accepting a message in the Urgent lane confirms that it is urgent. Elsewhere it says nothing.
    weights = np.where(is_marked | matrix.urgent[rows], 1, AGREEMENT_WEIGHT)
    examples = Examples.of(stored_evidence(matrix, rows), urgent.tolist(), weights=weights.tolist())
    return examples, int(is_marked.sum())
