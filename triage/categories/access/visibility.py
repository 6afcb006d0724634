"""The one access rule. Every list, count, search, export, preview and suggestion starts here.

Staff see a triaged message unless they are barred from it, or it is held in restricted categories
and they are cleared for none of those. Partners see none: they get referrals. The rule is given
for the database and for the matrix, and a test holds the two together.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.matrix.arrays import Mask, Matrix, has_any
from triage.categories.models import Bar, Category, Restriction, State
from triage.core.abilities import Can
from triage.core.prepared import prepared

LATEST_FROM_A_SENDER = 20


def visible_messages(user: User) -> QuerySet[Message]:
    return _seen_by(user) if user.can(Can.READ) else Message.objects.none()


def _seen_by(user: User) -> QuerySet[Message]:
    holds = Restriction.objects.filter(message=OuterRef("pk"), released=False)
    bars = Bar.objects.filter(Q(message=OuterRef("pk")) | Q(sender=OuterRef("sender")), user=user)
    return Message.objects.filter(
        ~Exists(holds) | Exists(holds.filter(category__members=user)),
        ~Exists(bars),
        entry__state__lt=State.ERASED,
    )


class Sight(NamedTuple):
    """All that the rule asks of a user. Those with the same sight see the same messages."""

    reads: bool
    cleared: int
    bars: tuple[tuple[int, int | None], ...]  # message and sender

    @classmethod
    def of(cls, user: User) -> "Sight":
        return cls(user.can(Can.READ), sum(each.bit for each in clearances(user)), tuple(_bars(user)))

    def rows(self, matrix: Matrix) -> Mask:
        if not self.reads:
            return np.zeros(len(matrix), bool)
        mask = unrestricted_rows(matrix, self.cleared)
        if self.bars:
            mask &= ~matrix.mask_of(message for message, _ in self.bars)
            mask &= ~np.isin(matrix.sender, [sender for _, sender in self.bars if sender])
        return mask


def visible_rows(user: User, matrix: Matrix) -> Mask:
    return Sight.of(user).rows(matrix)


def unrestricted_rows(matrix: Matrix, cleared: int = 0) -> Mask:
    """What may feed a model or a digest: rows that nothing holds, or that one of the `cleared` bits does."""
    mask = matrix.held == 0
    if cleared:
        mask |= has_any(matrix.held, cleared)
    return mask & (matrix.state < State.ERASED.value)


def visible_message(user: User, message_id: int) -> Message:
    """A hidden message looks exactly like one that does not exist."""
    for message in visible_among(user, [message_id]):
        return message
    raise Http404


def visible_among(user: User, message_ids: list[int]) -> QuerySet[Message]:
    """Each with its entry, place and sender."""
    return _among(user, message_ids) if user.can(Can.READ) else Message.objects.none()


def visible_ids(user: User, message_ids: list[int]) -> set[int]:
    return set(_ids_among(user, message_ids)) if user.can(Can.READ) else set()


def visible_from(user: User, sender_id: int) -> list[Message]:
    """The latest that one sender wrote, newest first."""
    return list(_latest_from(user, sender_id)) if user.can(Can.READ) else []


@prepared
def _among(user: User, message_ids: list[int]) -> QuerySet[Message]:
    messages = _seen_by(user).filter(pk__in=message_ids).select_related("entry__place", "sender")
    return messages.defer("entry__place__boundary", "entry__words")


@prepared
def _ids_among(user: User, message_ids: list[int]) -> QuerySet[Message, int]:
    return _seen_by(user).filter(pk__in=message_ids).values_list("pk", flat=True)


@prepared
def _latest_from(user: User, sender_id: int) -> QuerySet[Message]:
    return _seen_by(user).filter(sender=sender_id).order_by("-pk")[:LATEST_FROM_A_SENDER]


@prepared
def _bars(user: User) -> QuerySet[Bar, tuple[int, int | None]]:
    return Bar.objects.filter(user=user).values_list("message_id", "sender_id")


@prepared
def _own_categories(user: User) -> QuerySet[Category]:
    return Category.objects.filter(members=user)


@prepared
def clearances(user: User) -> QuerySet[Category]:
    return _own_categories(user).filter(restricted=True)


@prepared
def known_categories(user: User) -> QuerySet[Category]:
    """Those whose verdicts, outcomes and counts this user may learn of. All may know the names."""
    return Category.objects.filter(Q(restricted=False) | Q(pk__in=_own_categories(user)))


def worked_categories(user: User) -> QuerySet[Category]:
    """The queues that this user opens. Limits choose work; they are not secrecy."""
    if not user.can(Can.READ):
        return Category.objects.none()
    return _own_categories(user) if user.is_limited else known_categories(user)


def worked_category(user: User, slug: str) -> Category:
    return with_slug(worked_categories(user), slug)


def with_slug(categories: Iterable[Category], slug: str) -> Category:
    for category in categories:
        if category.slug == slug:
            return category
    raise Http404
