"""Gives new messages their urgency, and keeps the Urgent lane in step with the threshold."""

from datetime import timedelta
from functools import lru_cache

import numpy as np
from django.db.models import F
from django.utils import timezone

from ingest.models import Message
from ranking.urgency.model import UrgencyModel
from ranking.urgency.signs import Evidence
from triage.categories.matrix.arrays import Matrix, Rows
from triage.categories.matrix.ledger import changing, touch
from triage.categories.matrix.vocabulary import corpus_of
from triage.categories.models import Entry, State
from triage.categories.reading.batch import Batch
from triage.detection.alerts.models import ThresholdPolicy, UrgencyFit, UrgencySettings

RECENT = timedelta(days=14)
STEP = 500


def current_model() -> UrgencyModel:
    return _model(UrgencyFit.objects.values_list("pk", "created_at").last())


@lru_cache(maxsize=1)
def _model(version: object) -> UrgencyModel:
    weights = UrgencyFit.objects.values_list("weights", flat=True).last()
    return UrgencyModel.from_bytes(bytes(weights)) if weights else UrgencyModel()


def lane_scores(evidence: Evidence) -> np.ndarray:
    """The gravest cues score 1, which no threshold exceeds, and so lead the lane."""
    return np.where(evidence.always_urgent(), 1.0, current_model().score(evidence))


def score_urgency(batch: Batch) -> None:
    corpus = batch.text_corpus.take(slice(len(batch.entries)))
    evidence = Evidence.of([entry.message.text for entry in batch.entries], corpus)
    threshold = UrgencySettings.load().threshold
    for entry, score in zip(batch.entries, lane_scores(evidence).tolist(), strict=True):
        entry.urgency = max(score, _translation_score(entry))
        entry.urgent = _is_urgent(entry, entry.urgency, threshold)


def score_translation(entry: Entry) -> None:
    """A translation can raise a stored message's urgency, but not lower it. A person's mark stays."""
    score, stored = _translation_score(entry), Entry.objects.filter(pk=entry.pk)
    touch(stored.filter(urgency__lt=score).values_list("pk", flat=True), urgency=score)
    if _is_urgent(entry, score, UrgencySettings.load().threshold):
        touch(stored.filter(urgent_marked=None).values_list("pk", flat=True), urgent=True)


def _translation_score(entry: Entry) -> float:
    """Its spelling is not corrected, since the web process loads no dictionaries."""
    return float(lane_scores(Evidence.of([entry.translation]))[0]) if entry.translation else 0


def _is_urgent(entry: Entry, score: float, threshold: float) -> bool:
    """An old imported message needs the gravest cues, or years of history would fill the Urgent lane."""
    if score < min(threshold, 1.0):
        return False
    message = entry.message
    is_history = message.source == Message.Source.IMPORT and message.received_at < timezone.now() - RECENT
    return score >= (1.0 if is_history else threshold)


def stored_evidence(matrix: Matrix, rows: Rows) -> Evidence:
    message_ids = matrix.message_id[rows].tolist()
    texts: dict[int, str] = {}
    for start in range(0, len(message_ids), STEP):
        texts.update(
            Message.objects.filter(pk__in=message_ids[start : start + STEP]).values_list("pk", "text")
        )
    return Evidence.of([texts.get(pk, "") for pk in message_ids], corpus_of(matrix, rows)[0])


def import_marks(marks: dict[int, bool]) -> None:
    """Applies a file's `urgent` column. Staff's marks stay, and old messages only train the model."""
    with changing():
        unmarked = Entry.objects.filter(pk__in=list(marks), urgent_marked=None)
        received, long_ago = dict(unmarked.values_list("pk", "message__received_at")), timezone.now() - RECENT
        touch([pk for pk in received if not marks[pk]], urgent=False, urgent_marked=False)
        touch([pk for pk in received if marks[pk]], urgent_marked=True)
        touch([pk for pk in received if marks[pk] and received[pk] >= long_ago], urgent=True)
        marks_changed()


def marks_changed() -> None:
    if not UrgencySettings.objects.update(changes=F("changes") + 1):
        UrgencySettings.objects.get_or_create(pk=1, defaults={"changes": 1})


def follow_threshold() -> int:
    """Move recent, unmarked, open messages into or out of the lane. Nobody is alerted for these."""
    chosen = UrgencySettings.load()
    if not chosen.lane_is_stale:
        return 0
    waiting = Entry.objects.filter(
        urgent_marked=None, state=State.OPEN, message__received_at__gte=timezone.now() - RECENT
    )
    misplaced = {
        True: waiting.filter(urgent=False, urgency__gte=chosen.threshold),
        False: waiting.filter(urgent=True, urgency__lt=chosen.threshold),
    }
    if chosen.policy == ThresholdPolicy.CAPACITY:  # It moves by itself, and must never end an alert.
        misplaced[False] = misplaced[False].filter(message__alert=None)
    for urgent, entries in misplaced.items():
        message_ids = list(entries.values_list("pk", flat=True))
        for start in range(0, len(message_ids), STEP):
            with changing():  # We check again under the lock, since someone may have marked one meanwhile.
                unmarked = Entry.objects.filter(pk__in=message_ids[start : start + STEP], urgent_marked=None)
                touch(unmarked.values_list("pk", flat=True), urgent=urgent)
    UrgencySettings.objects.filter(threshold=chosen.threshold).update(lane_is_stale=False)
    return 1
