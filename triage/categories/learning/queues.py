"""A queue is computed, not stored: a mask of rows, and a sort key for each that no other row has."""

import re
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.categories.learning.orders import ByScore
from triage.categories.learning.scores import OrderChangedError, Ranker, ranker_for
from triage.categories.learning.summaries import open_panel, wanted_counts
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.masks import followed, having, having_any, in_cases
from triage.categories.models import Category, ModelVersion, State
from triage.categories.scheme import linked, with_descendants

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
    mask = (matrix.state == State.OPEN.value) & ~having(matrix, "answered", category.pk)
    if below := _open_ids_below(category):
        mask &= ~having(matrix, "accepted", *below)
    return mask


def _open_ids_below(category: Category) -> list[int]:
    return [each.pk for each in with_descendants(category)[1:] if not each.restricted]


def implied_rows(matrix: Matrix, category: Category) -> Mask:
    """Those with an implied no. It counts for nothing once the category has been made restricted."""
    return having(matrix, "implied", *([] if category.restricted else [category.pk]))


def wanted_rows(matrix: Matrix, ranker: Ranker) -> Mask:
    """The top of a category's queue, ignoring verdicts but not implied noes.

    For a restricted one, that is what it holds.
    """
    if ranker.category.restricted:
        return having(matrix, "held", ranker.category.pk)
    return ranker.wanted(matrix) & ~implied_rows(matrix, ranker.category)


def unsorted_rows(matrix: Matrix) -> Mask:
    """Open messages that no category has accepted or still wants.

    Those that someone has coded in every category have been read. A file's empty cell may have been skipped.
    """
    panel = open_panel()
    summaries = panel.summaries(matrix)

    def unsorted(rows: Rows | slice) -> Mask:
        read = matrix.read[rows]
        is_placed = matrix.accepted[rows].any() | matrix.unsure[rows].any() | matrix.held[rows].any()
        is_coded = matrix.implied[rows].any() & read.has_all(*panel.category_ids.tolist())
        mask = ~is_placed & ~is_coded & (read.any() | ~summaries["wanted"][rows])
        at = np.flatnonzero(mask & read.any())
        mask[at] = ~panel.has_unread(summaries["all_wanted"][rows][at], read[at])
        return mask

    return followed(matrix, ("unsorted", panel.key), unsorted) & (matrix.state == State.OPEN.value)


def likely_counts(matrix: Matrix, mask: Mask) -> dict[int, int]:
    """By the id of each unrestricted category, how many open rows of the mask it wants and has not read."""
    panel = open_panel()
    wanted, mask = panel.summaries(matrix)["all_wanted"], mask & (matrix.state == State.OPEN.value)
    # Most rows are unread in every category, and for those it is enough to add up the bits.
    is_begun = having_any(matrix, "read")
    sizes = wanted_counts(wanted, mask & ~is_begun)[: len(panel.rankers)]
    rows = np.flatnonzero(mask & is_begun)
    at, places = panel.unread_pairs(wanted[rows], matrix.read[rows])
    sizes += np.bincount(places, minlength=len(panel.rankers))
    counts = dict(zip(panel.category_ids.tolist(), sizes.tolist(), strict=True))
    is_taken = matrix.accepted[rows[at]].any()
    rows, ids = rows[at[is_taken]], panel.category_ids[places[is_taken]]
    for category in linked(Category.objects.all()) if len(rows) else ():
        if category.pk in counts and (below := _open_ids_below(category)):
            counts[category.pk] -= int(
                np.count_nonzero(matrix.accepted[rows[ids == category.pk]].has(*below))
            )
    return counts


def urgent_rows(matrix: Matrix) -> Mask:
    """Urgent messages that nobody has yet set aside, or taken into a category that opens cases."""
    urgent, taken = matrix.urgent & (matrix.state == State.OPEN.value), having_any(matrix, "accepted")
    if (urgent & taken & ~in_cases(matrix)).any():
        opening = Category.objects.filter(kind=Category.Kind.CASES).values_list("pk", flat=True)
        taken &= having(matrix, "accepted", *opening) | in_cases(matrix)
    return urgent & ~taken


def queue_order(matrix: Matrix, ranker: Ranker) -> ByScore:
    tiers = ranker.matches(matrix) * np.uint8(2) + np.uint8(1)
    if ranker.category.restricted:
        # What is held can be read nowhere else, so it comes straight after the keyword matches.
        tiers = np.maximum(tiers, having(matrix, "held", ranker.category.pk) * np.uint8(2))
    tiers *= ~implied_rows(matrix, ranker.category)  # A colleague has read these, so they come last.
    return ByScore(matrix, ranker.scores(matrix), tiers)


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
