"""Drawing a random sample of the unread messages, and reviewing it."""

import secrets
from collections.abc import Collection

import numpy as np
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from lexicons.errors import InputError
from ranking import sampling
from ranking.counting import MOST_SAMPLES
from triage.accounts.models import User
from triage.categories.access.visibility import (
    audit_held,
    is_visible_to,
    unrestricted_rows,
    visible_rows,
    worked_categories,
)
from triage.categories.learning.summaries import Panel
from triage.categories.matrix.arrays import Matrix, Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.id_sets import packed
from triage.categories.matrix.ledger import changing, mark_stale, touch
from triage.categories.models import Answer, Category, Verdict
from triage.categories.verdicts import set_coding, undo_coding
from triage.desk.inbox import decisions
from triage.desk.inbox.undo import undo
from triage.desk.quality.models import Draw, Sample, Tail
from triage.desk.quality.surveys import Queues

SAMPLE_SIZE = 500


def draw_sample(user: User) -> Sample:
    """One sample serves all the user's categories, and adds to the samples before it."""
    matrix = current_matrix()
    usable = visible_rows(user, matrix) & unrestricted_rows(matrix)
    categories = [category for category in worked_categories(user) if not category.archived]
    queues = Queues(matrix, categories)
    sample = Sample(user=user, newest_message=matrix.newest_id(usable))
    tails, is_unread = [], np.zeros(len(matrix), bool)
    for category in categories:
        unread, head = usable & queues.unread(category), queues.head(category)
        is_unread |= unread
        tails.append(
            Tail(
                sample=sample,
                category=category,
                size=int(np.count_nonzero(unread & ~head)),
                unread=packed(matrix, unread),
                head=packed(matrix, unread & head),
                by_model=queues.is_trusted(category),
            )
        )
    if not len(rows := np.flatnonzero(is_unread)):
        raise InputError(_("There is nothing to sample: no message is unread in your categories."))
    doubts, message_ids = _doubts(matrix, Panel.of(queues.rankers.values()), rows), matrix.message_id[rows]
    chances = sampling.chances_of(doubts.sizes, SAMPLE_SIZE, *_earlier_rounds(message_ids, categories))
    drawn = sampling.draw(chances, doubts.kinds, np.random.default_rng())
    with transaction.atomic():
        Draw.objects.filter(sample__user=user, status=Draw.Status.WAITING).delete()
        Sample.objects.filter(user=user, draws=None).delete()
        sample.save()
        Tail.objects.bulk_create(tails)
        Draw.objects.bulk_create(
            Draw(sample=sample, message_id=message_id, chance=chance)
            for message_id, chance in zip(message_ids[drawn].tolist(), chances[drawn].tolist(), strict=True)
        )
    return sample


def _doubts(matrix: Matrix, panel: Panel, rows: Rows) -> sampling.Doubts:
    """A panel has no restricted category, so the chances say nothing of one."""
    codes = panel.best_codes(matrix, rows)
    return sampling.doubts_of(codes, panel.unread_codes(codes, matrix.read[rows], codes["code"] >= 0))


def _earlier_rounds(message_ids: NDArray, categories: list[Category]) -> tuple[NDArray, NDArray]:
    """Between which earlier draws each message came, and how many readings each such span has had."""
    wanted = [category.pk for category in categories if not category.restricted]
    covering = Sample.objects.alias(covered=Count("tails", filter=Q(tails__category__in=wanted)))
    earlier = covering.filter(covered=len(wanted)).exclude(newest_message=None).order_by("-pk")[:MOST_SAMPLES]
    newest = dict(earlier.values_list("pk", "newest_message"))
    read = Draw.objects.filter(sample__in=newest, status=Draw.Status.REVIEWED).values_list(
        "message", flat=True
    )
    ends = np.unique(np.array(list(newest.values()), np.int64))
    readings = np.bincount(np.searchsorted(ends, list(read)), minlength=len(ends) + 1)
    return np.searchsorted(ends, message_ids), readings


def current_sample(user: User) -> Sample | None:
    return Sample.objects.filter(user=user).order_by("pk").last()


def waiting_draws(user: User) -> QuerySet[Draw]:
    """What is left of the user's newest sample."""
    return _own_draws(user).filter(status=Draw.Status.WAITING, sample=current_sample(user))


def next_draws(user: User, count: int) -> list[Draw]:
    draws = list(waiting_draws(user).select_related("message__entry__place", "message__sender")[:count])
    audit_held(user, [draw.message_id for draw in draws])
    return draws


def sampled_categories(user: User, sample: Sample | None) -> list[Category]:
    sampled = set(Tail.objects.filter(sample=sample).values_list("category", flat=True))
    return [
        category for category in worked_categories(user) if category.pk in sampled and not category.archived
    ]


def review(user: User, draw_id: int, slugs: Collection[str], unsure: bool = False) -> None:
    """Counts the answer, and saves it as verdicts where nobody has given one. A second answer replaces it."""
    with changing():
        draw = withdraw(user, draw_id)
        categories = sampled_categories(user, draw.sample)
        if not set(slugs) <= {category.slug for category in categories}:
            raise InputError(_("Choose among the categories that this sample was drawn for."))
        draw.status = Draw.Status.SKIPPED if unsure else Draw.Status.REVIEWED
        if not unsure:
            _save_verdicts(user, draw, categories, slugs)
            if draw.chance:
                # An answer would pass for a no in a category that the reader is no longer asked about.
                draw.sample.tails.exclude(category__in=categories).delete()
        draw.save()


def withdraw(user: User, draw_id: int) -> Draw:
    """Takes back a review and its verdicts."""
    with changing():
        draw = get_object_or_404(_own_draws(user), pk=draw_id)
        for key in draw.decision_keys:
            undo(user, key)
        if draw.coded_in:
            undo_coding(user, [(draw.message_id, draw.coded_in)])
        if draw.rejected_in:
            refusals = Verdict.objects.filter(message=draw.message_id, user=user, answer=Answer.NO)
            refusals.filter(category__in=draw.rejected_in).delete()
            touch([draw.message_id])
            mark_stale(draw.rejected_in)
        draw.status = Draw.Status.WAITING
        draw.belongs_in, draw.decision_keys, draw.coded_in, draw.rejected_in = [], [], [], []
        draw.save()
        return draw


def _save_verdicts(user: User, draw: Draw, categories: list[Category], slugs: Collection[str]) -> None:
    """A yes in the chosen categories, and an implied no in the others. A colleague's yes or no stands."""
    verdicts = Verdict.objects.filter(message=draw.message_id).exclude(answer=Answer.UNSURE)
    earlier = dict(verdicts.values_list("category_id", "answer"))
    for _message, added in set_coding(user, [draw.message_id], categories):
        draw.coded_in = added
    for category in categories:
        if draw.chance is None and (category.slug in slugs or earlier.get(category.pk) == Answer.YES):
            draw.belongs_in.append(category.pk)
        if category.slug in slugs and category.pk not in earlier:
            decision = decisions.decide(user, secrets.token_hex(16), Answer.YES, [draw.message_id], category)
            draw.decision_keys.append(decision.key)


def _own_draws(user: User) -> QuerySet[Draw]:
    return Draw.objects.filter(is_visible_to(user, "message"), sample__user=user)
