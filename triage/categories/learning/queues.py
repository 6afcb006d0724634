"""A queue is computed, not stored: a mask of rows, and a sort key for each that no other row has."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from lexicons.errors import InputError
from triage.categories.learning.scores import OrderChangedError, Ranker, ranker_for
from triage.categories.learning.summaries import open_panel
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.models import Category, ModelVersion, State
from triage.categories.scheme import linked, with_descendants

Keys = NDArray[np.uint64]

ID_BITS = 30
PAGED_AT_PRECISION = timedelta(minutes=10)
PAGED_VERSION_LIFE = timedelta(hours=2)
MOST_LONG_KEPT_VERSIONS = 15


@dataclass(frozen=True)
class Cursor:
    """The model version, and the key (keyword match, score and id) of the last row given."""

    version_id: int
    key: int

    def __str__(self) -> str:
        return f"{self.version_id}-{self.key:x}"

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        if parts := re.fullmatch(r"([0-9]{1,15})-([0-9a-f]{1,16})", text):
            return cls(int(parts[1]), int(parts[2], 16))
        raise InputError(_("This cursor is not one that we gave."))


def waiting_rows(matrix: Matrix, category: Category) -> Mask:
    """Open messages without a verdict in this category, or a yes in an open one under it."""
    mask = (matrix.state == State.OPEN.value) & ~matrix.answered.has(category.pk)
    if below := _open_ids_below(category):
        mask &= ~matrix.accepted.has(*below)
    return mask


def _open_ids_below(category: Category) -> list[int]:
    return [each.pk for each in with_descendants(category)[1:] if not each.restricted]


def implied_rows(matrix: Matrix, category: Category) -> Mask:
    """Those with an implied no. It counts for nothing once the category has been made restricted."""
    return matrix.implied.has(*([] if category.restricted else [category.pk]))


def leading_rows(matrix: Matrix, ranker: Ranker) -> Mask:
    """The keyword matches that come before all other rows of a category's queue."""
    return ranker.matches(matrix) & ~implied_rows(matrix, ranker.category)


def wanted_rows(matrix: Matrix, ranker: Ranker) -> Mask:
    """The top of a category's queue, ignoring verdicts but not implied noes.

    For a restricted one, that is what it holds.
    """
    if ranker.category.restricted:
        return matrix.held.has(ranker.category.pk)
    return ranker.wanted(matrix) & ~implied_rows(matrix, ranker.category)


def unsorted_rows(matrix: Matrix) -> Mask:
    """Open messages that no category has accepted or still wants.

    Those that someone has coded in every category have been read. A file's empty cell may have been skipped.
    """
    panel = open_panel()
    is_placed = matrix.accepted.any() | matrix.unsure.any() | matrix.held.any()
    is_coded = matrix.implied.any() & matrix.read.has_all(*panel.category_ids.tolist())
    mask = (matrix.state == State.OPEN.value) & ~is_placed & ~is_coded
    mask &= matrix.read.any() | ~panel.summaries(matrix)["wanted"][:, 0]
    mask[panel.unread_pairs(matrix, mask)[0]] = False
    return mask


def likely_counts(matrix: Matrix, mask: Mask) -> dict[int, int]:
    """By the id of each unrestricted category, how many open rows of the mask it wants and has not read."""
    panel = open_panel()
    rows, places = panel.unread_pairs(matrix, mask & (matrix.state == State.OPEN.value))
    sizes = np.bincount(places, minlength=len(panel.rankers))
    counts = dict(zip(panel.category_ids.tolist(), sizes.tolist(), strict=True))
    is_taken = matrix.accepted[rows].any()
    rows, ids = rows[is_taken], panel.category_ids[places[is_taken]]
    for category in linked(Category.objects.all()) if len(rows) else ():
        if category.pk in counts and (below := _open_ids_below(category)):
            counts[category.pk] -= int(
                np.count_nonzero(matrix.accepted[rows[ids == category.pk]].has(*below))
            )
    return counts


def urgent_rows(matrix: Matrix) -> Mask:
    """Urgent messages that nobody has yet set aside, or taken into a category that opens cases."""
    urgent, taken = matrix.urgent & (matrix.state == State.OPEN.value), matrix.accepted.any()
    if (urgent & taken & (matrix.case == 0)).any():
        opening = Category.objects.filter(kind=Category.Kind.CASES).values_list("pk", flat=True)
        taken &= matrix.accepted.has(*opening) | (matrix.case != 0)
    return urgent & ~taken


def ranked_keys(message_ids: NDArray, scores: NDArray[np.float32], tiers: NDArray | None = None) -> Keys:
    """A higher key comes first. Keys sort by tier (0 to 3), then by score, then oldest first."""
    bits = scores.view(np.int32)
    # Flipping the sign bit, and all the others of a negative, makes floats sort as integers do.
    ordered = (bits ^ ((bits >> 31) | np.int32(-(2**31)))).view(np.uint32).astype(np.uint64)
    keys = (ordered << ID_BITS) | (2**ID_BITS - 1 - message_ids).view(np.uint64)
    return keys if tiers is None else keys | (tiers.astype(np.uint64) << (ID_BITS + 32))


def queue_keys(matrix: Matrix, ranker: Ranker) -> Callable[[Rows], Keys]:
    matches, scores = ranker.matches(matrix), ranker.scores(matrix)
    implied = implied_rows(matrix, ranker.category)

    def keys_of(rows: Rows) -> Keys:
        tiers = matches.take(rows).astype(np.uint8) * 2 + 1
        if ranker.category.restricted:
            # What is held can be read nowhere else, so it comes straight after the keyword matches.
            tiers = np.maximum(tiers, matrix.held[rows].has(ranker.category.pk) * np.uint8(2))
        tiers[implied.take(rows)] = 0  # A colleague has read these, so they come last.
        return ranked_keys(matrix.message_id.take(rows), scores.take(rows), tiers)

    return keys_of


def dated_keys(matrix: Matrix, rows: Rows, oldest_first: bool = False) -> Keys:
    seconds = matrix.received.take(rows).clip(0, 2**33 - 1)
    keys = ((seconds << ID_BITS) | matrix.message_id.take(rows)).view(np.uint64)
    return ~keys if oldest_first else keys


def best(keys: Keys, limit: int | None, below: int | None = None) -> Rows:
    """The positions of the highest keys, highest first."""
    positions = np.arange(len(keys)) if below is None else np.flatnonzero(keys < np.uint64(below))
    if limit is not None and len(positions) > limit:
        candidates = keys if below is None else keys[positions]
        positions = positions[candidates >= np.partition(candidates, -limit)[-limit]]
    return positions[np.argsort(keys[positions])[::-1]]


def ranker_at(category: Category, cursor: Cursor | None) -> Ranker:
    """The version that the first page used, so that no message is given twice or skipped."""
    if cursor is None:
        return ranker_for(category)
    version = category.versions.filter(pk=cursor.version_id).defer("weights").first()
    if version is None and cursor.version_id:
        raise OrderChangedError
    return Ranker(category, version)


def keep_for_paging(*rankers: Ranker) -> None:
    """Hundreds of versions fill a disk quickly, so the more there are, the sooner they may go."""
    part = min(1, MOST_LONG_KEPT_VERSIONS / max(len(rankers), 1))
    paged_at = timezone.now() - PAGED_VERSION_LIFE * (1 - part)
    long_ago = paged_at - PAGED_AT_PRECISION * part
    versions = [ranker.version for ranker in rankers if ranker.version]
    if due := [each.pk for each in versions if not (each.paged_at and each.paged_at > long_ago)]:
        is_due = Q(paged_at=None) | Q(paged_at__lte=long_ago)
        with transaction.atomic():  # Gets the write lock sooner than a bare statement does.
            ModelVersion.objects.filter(is_due, pk__in=due).update(paged_at=paged_at)
