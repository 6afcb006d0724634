"""The threshold as a supervisor's choice: what each one would miss, and how many alerts it would raise."""

from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from ranking.urgency.capacity import threshold_for
from ranking.urgency.roc import POLICIES, Roc
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.visibility import unrestricted_rows, visible_rows
from triage.categories.matrix.arrays import Mask, Matrix
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Entry
from triage.core.wakeups import wake
from triage.detection.alerts.models import ThresholdPolicy, UrgencyFit, UrgencySettings
from triage.detection.alerts.scoring import RECENT, lane_scores, stored_evidence

FIXED_CHOICES = (0.3, 0.5, 0.7, 0.9)
TRAFFIC_SAMPLE = 2000
SAMPLE_TO_MARK = 50
CURVE_POINTS = 200
DAY = 24 * 3600


@dataclass(frozen=True)
class Choice:
    policy: str
    threshold: float
    alerts_a_day: float | None
    misses: float | None
    false_alarms: float | None

    @property
    def name(self) -> str:
        return str(ThresholdPolicy(self.policy).label)


@dataclass(frozen=True)
class Review:
    current: Choice
    daily_capacity: int
    choices: list[Choice]
    curve: list[tuple[float, float]]  # false alarms and misses
    area: float | None
    equal_error_rate: float | None
    marks: int
    examples: int
    words: list[dict[str, object]]
    sample: list[int]  # unmarked recent messages, drawn at random


def curve_of(fit: UrgencyFit | None) -> Roc | None:
    if fit is None or not fit.urgent_scores:
        return None
    scores = np.array(fit.urgent_scores + fit.other_scores)
    return Roc(scores, np.arange(len(scores)) < len(fit.urgent_scores))


def review(user: User) -> Review:
    chosen, fit = UrgencySettings.load(), UrgencyFit.objects.defer("weights").last() or UrgencyFit(marks=0)
    curve = curve_of(fit)
    matrix = current_matrix()
    message_ids, scores, messages_a_day = _recent_traffic(matrix, visible_rows(user, matrix))

    def choice(policy: str, threshold: float) -> Choice:
        alerts = float(np.mean(scores >= threshold)) * messages_a_day if len(scores) else None
        point = curve.at(threshold) if curve else None
        return Choice(
            policy, threshold, alerts, point.misses if point else None, point.false_alarms if point else None
        )

    choices = [choice(policy, min(curve.point(policy).threshold, 1)) for policy in POLICIES] if curve else []
    is_automatic = chosen.policy == ThresholdPolicy.CAPACITY
    automatic = chosen.threshold if is_automatic else _capacity_threshold(chosen.daily_capacity)
    choices.append(choice(ThresholdPolicy.CAPACITY, automatic))
    unmarked = Entry.objects.filter(pk__in=message_ids[: 10 * SAMPLE_TO_MARK], urgent_marked=None)
    is_unmarked = set(unmarked.values_list("pk", flat=True)).__contains__
    return Review(
        current=choice(chosen.policy, chosen.threshold),
        daily_capacity=chosen.daily_capacity,
        choices=choices + [choice(ThresholdPolicy.FIXED, threshold) for threshold in FIXED_CHOICES],
        curve=_downsampled(curve) if curve else [],
        area=curve.area if curve else None,
        equal_error_rate=curve.equal_error_rate if curve else None,
        marks=fit.marks,
        examples=len(fit.urgent_scores) + len(fit.other_scores),
        words=[{"word": word, "urgent": urgent, "ratio": ratio} for word, urgent, ratio in fit.words],
        sample=list(filter(is_unmarked, message_ids))[:SAMPLE_TO_MARK],
    )


def set_policy(user: User, policy: str, threshold: float | None, daily_capacity: int | None = None) -> None:
    daily_capacity = daily_capacity or UrgencySettings.load().daily_capacity
    if policy == ThresholdPolicy.CAPACITY:
        threshold = _capacity_threshold(daily_capacity)
    elif policy != ThresholdPolicy.FIXED:
        curve = curve_of(UrgencyFit.objects.defer("weights").last())
        if curve is None:
            raise InputError(_("This policy needs more messages marked urgent or not urgent."))
        threshold = min(curve.point(policy).threshold, 1)
    elif threshold is None or not 0 < threshold <= 1:
        raise InputError(_("A fixed threshold is a score above 0 and up to 1."))
    fields = {"policy": policy, "threshold": threshold, "daily_capacity": daily_capacity}
    with transaction.atomic():
        UrgencySettings.objects.update_or_create(pk=1, defaults=fields | {"lane_is_stale": True})
        audit(user, "urgency threshold set", f"{policy}: {threshold:.3f}")
        wake("alerts.follow_threshold")


def follow_traffic() -> int:
    """Keep the default threshold in step with recent messages. One that a supervisor chose stays."""
    chosen = UrgencySettings.load()
    if chosen.policy != ThresholdPolicy.CAPACITY:
        return 0
    threshold = _capacity_threshold(chosen.daily_capacity)
    if threshold == chosen.threshold:
        return 0
    UrgencySettings.objects.get_or_create(pk=1)
    unchanged = UrgencySettings.objects.filter(policy=chosen.policy, daily_capacity=chosen.daily_capacity)
    return unchanged.update(threshold=threshold, lane_is_stale=True)


def _capacity_threshold(daily_capacity: int) -> float:
    """Every supervisor sees this threshold, so it is computed without restricted messages."""
    matrix = current_matrix()
    _ids, scores, messages_a_day = _recent_traffic(matrix, unrestricted_rows(matrix))
    return threshold_for(scores, daily_capacity / max(messages_a_day, 1))


def _recent_traffic(matrix: Matrix, among: Mask) -> tuple[list[int], np.ndarray, float]:
    """A sample of the latest fortnight's messages, their scores by today's model, and messages a day."""
    rows = np.flatnonzero(among)
    if not len(rows):
        return [], np.zeros(0), 0
    received = matrix.received[rows]
    is_recent = received > received.max() - RECENT.total_seconds()
    rows, days = rows[is_recent], max(np.ptp(received[is_recent]) / DAY, 1)
    sample = np.random.default_rng(0).choice(rows, min(len(rows), TRAFFIC_SAMPLE), replace=False)
    return matrix.message_id[sample].tolist(), lane_scores(stored_evidence(matrix, sample)), len(rows) / days


def _downsampled(curve: Roc) -> list[tuple[float, float]]:
    length = curve.false_alarms - curve.misses
    kept = np.unique(np.searchsorted(length, np.linspace(-1, 1, CURVE_POINTS)))
    return list(zip(curve.false_alarms[kept].tolist(), curve.misses[kept].tolist(), strict=True))
