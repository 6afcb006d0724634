"""Drawing a random sample of the unread tails, and reviewing it."""

import secrets
from collections.abc import Collection

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.visibility import (
    audit_held,
    is_visible_to,
    unrestricted_rows,
    visible_rows,
    worked_categories,
)
from triage.categories.learning.queues import waiting_rows, wanted_rows
from triage.categories.learning.scores import rankers_for
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import changing, mark_stale, touch
from triage.categories.models import Answer, Category, Verdict
from triage.desk.inbox import decisions
from triage.desk.inbox.undo import undo
from triage.desk.quality.models import Draw, Sample, Tail

SAMPLE_SIZE = 500


def draw_sample(user: User) -> Sample:
    """One sample serves all the user's categories: its part in any one tail is a random sample of it."""
    matrix = current_matrix()
    usable = visible_rows(user, matrix) & unrestricted_rows(matrix)
    tails = {
        ranker.category: usable & waiting_rows(matrix, ranker.category) & ~wanted_rows(matrix, ranker)
        for ranker in rankers_for(worked_categories(user))
    }
    rows = np.flatnonzero(np.any(list(tails.values()), axis=0))
    if not len(rows):
        raise InputError(_("There is nothing to sample: no unread message is ranked low in your queues."))
    rows = np.random.default_rng().choice(rows, min(len(rows), SAMPLE_SIZE), replace=False)
    with transaction.atomic():
        Draw.objects.filter(sample__user=user, status=Draw.Status.WAITING).delete()
        sample = Sample.objects.create(user=user)
        Tail.objects.bulk_create(
            Tail(sample=sample, category=category, size=int(tail.sum())) for category, tail in tails.items()
        )
        Draw.objects.bulk_create(
            Draw(
                sample=sample,
                message_id=message_id,
                in_tails_of=[category.pk for category, tail in tails.items() if tail[row]],
            )
            for row, message_id in zip(rows, matrix.message_id[rows].tolist(), strict=True)
        )
    return sample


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
    return [category for category in worked_categories(user) if category.pk in sampled]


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
        draw.save()


def withdraw(user: User, draw_id: int) -> Draw:
    """Takes back a review and its verdicts."""
    with changing():
        draw = get_object_or_404(_own_draws(user), pk=draw_id)
        for key in draw.decision_keys:
            undo(user, key)
        if draw.rejected_in:
            refusals = Verdict.objects.filter(message=draw.message_id, user=user, answer=Answer.NO)
            refusals.filter(category__in=draw.rejected_in).delete()
            _announce(draw)
        draw.status, draw.belongs_in, draw.decision_keys, draw.rejected_in = Draw.Status.WAITING, [], [], []
        draw.save()
        return draw


def _save_verdicts(user: User, draw: Draw, categories: list[Category], slugs: Collection[str]) -> None:
    earlier = dict(Verdict.objects.filter(message=draw.message_id).values_list("category_id", "answer"))
    for category in categories:
        if category.slug in slugs or earlier.get(category.pk) == Answer.YES:
            draw.belongs_in.append(category.pk)
        if category.pk in earlier:
            continue
        if category.slug in slugs:
            decision = decisions.decide(user, secrets.token_hex(16), Answer.YES, [draw.message_id], category)
            draw.decision_keys.append(decision.key)
        elif category.pk in draw.in_tails_of and not category.restricted:
            # An implied "no" must not release a held message, or remove one from the top of a queue.
            draw.rejected_in.append(category.pk)
    # In one statement: a decision for each category would hold the write lock ten times as long.
    Verdict.objects.bulk_create(
        Verdict(message_id=draw.message_id, category_id=pk, answer=Answer.NO, user=user)
        for pk in draw.rejected_in
    )
    _announce(draw)


def _announce(draw: Draw) -> None:
    touch([draw.message_id])
    mark_stale(draw.rejected_in)


def _own_draws(user: User) -> QuerySet[Draw]:
    return Draw.objects.filter(is_visible_to(user, "message"), sample__user=user)
