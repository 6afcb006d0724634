"""The one access rule. Every list, count, search, export, preview and suggestion starts here.

Staff see a triaged message unless they are barred from it, or it is held in restricted categories
and they are cleared for none of those. Partners see none: they get referrals. The rule is given
for the database and for the matrix, and a test holds the two together.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from ingest.models import Message
from triage.accounts.audit import audit_views
from triage.accounts.models import User
from triage.categories.matrix.arrays import Mask, Matrix
from triage.categories.models import Bar, Category, Restriction, State, deciding_holds
from triage.categories.scheme import linked, with_ancestors
from triage.core.abilities import Can
from triage.core.queries import built_once
from triage.core.request_cache import once_per_request


def holds_on(field: str) -> QuerySet[Restriction]:
    """A subquery for the holds that hide the message which the outer query's `field` names."""
    return Restriction.objects.filter(message=OuterRef(field), released=False)


def visible_messages(user: User) -> QuerySet[Message]:
    return _seen_by(user.pk) if user.can(Can.READ) else Message.objects.none()


def is_visible_to(user: User, field: str) -> Exists:
    """A condition on the message that the outer query's `field` names."""
    return Exists(visible_messages(user).filter(pk=OuterRef(field)))


@built_once
def _seen_by(user_id: int) -> QuerySet[Message]:
    clearing = deciding_holds().filter(message=OuterRef("pk"), category__members=user_id)
    bars = Bar.objects.filter(Q(message=OuterRef("pk")) | Q(sender=OuterRef("sender")), user=user_id)
    return Message.objects.filter(
        ~Exists(holds_on("pk")) | Exists(clearing),
        ~Exists(bars),
        entry__state__lt=State.ERASED,
    )


class Visibility(NamedTuple):
    """All that the rule needs to know of a user. Users with equal ones see the same messages."""

    reads: bool
    cleared: tuple[int, ...]  # category ids
    bars: tuple[tuple[int, int | None], ...]  # message and sender

    @classmethod
    def of(cls, user: User) -> "Visibility":
        return cls(user.can(Can.READ), tuple(each.pk for each in clearances(user)), _bars(user))

    def rows(self, matrix: Matrix) -> Mask:
        if not self.reads:
            return np.zeros(len(matrix), bool)
        mask = unrestricted_rows(matrix, self.cleared)
        if self.bars:
            mask &= ~matrix.mask_of(message for message, _ in self.bars)
            mask &= ~np.isin(matrix.sender, [sender for _, sender in self.bars if sender])
        return mask


def visible_rows(user: User, matrix: Matrix) -> Mask:
    return Visibility.of(user).rows(matrix)


def unrestricted_rows(matrix: Matrix, cleared: Collection[int] = ()) -> Mask:
    """For models and digests: the rows that nothing holds, or that a `cleared` category holds."""
    mask = ~matrix.held.any()  # Not a kept mask, which could be older than a hold that this view can see.
    if cleared:
        mask |= matrix.held.has(*cleared)
    return mask & (matrix.state < State.ERASED.value)


def visible_message(user: User, message_id: int) -> Message:
    """A hidden message looks exactly like one that does not exist."""
    for message in visible_among(user, [message_id]):
        return message
    raise Http404


def visible_among(user: User, message_ids: list[int]) -> QuerySet[Message]:
    """Each comes with its entry, place, sender and the address that wrote."""
    messages = (
        visible_messages(user)
        .filter(pk__in=message_ids)
        .select_related("entry__place", "sender", "written_from")
    )
    return messages.defer("entry__place__boundary", "entry__words")


def visible_ids(user: User, message_ids: list[int]) -> set[int]:
    return set(visible_messages(user).filter(pk__in=message_ids).values_list("pk", flat=True))


@once_per_request
def _bars(user: User) -> tuple[tuple[int, int | None], ...]:
    return tuple(Bar.objects.filter(user=user).values_list("message_id", "sender_id"))


@once_per_request
def memberships(user: User) -> dict[Category, bool]:
    """Every category, in order, and whether the user is one of its members."""
    return {category: category.is_own for category in linked(_categories_for(user.pk))}


@built_once
def _categories_for(user_id: int) -> QuerySet:
    own = Category.members.through.objects.filter(user=user_id).values("category")
    return Category.objects.annotate(is_own=Q(pk__in=own))


def clearances(user: User) -> list[Category]:
    return [category for category, is_own in memberships(user).items() if is_own and category.restricted]


def known_categories(user: User) -> list[Category]:
    """Those whose verdicts, outcomes and counts this user may see. The names are no secret."""
    return [category for category, is_own in memberships(user).items() if is_own or not category.restricted]


def worked_categories(user: User) -> list[Category]:
    """The queues that this user opens, archived ones too. A limit divides the work, and keeps nothing secret.

    A limit to a parent takes in the open categories below it.
    """
    if not user.can(Can.READ):
        return []
    if user.is_limited:
        is_own = memberships(user)
        return [each for each in known_categories(user) if any(map(is_own.get, with_ancestors(each)))]
    return known_categories(user)


def worked_category(user: User, slug: str) -> Category:
    return with_slug(worked_categories(user), slug)


def with_slug(categories: Iterable[Category], slug: str) -> Category:
    """The slug of a merged category leads to the one that it joined."""
    for category in categories:
        if category.slug == slug or slug in category.former_slugs:
            return category
    raise Http404


def held_among(message_ids: Iterable[int | None]) -> set[int]:
    holds = Restriction.objects.filter(message__in=set(message_ids) - {None}, released=False)
    return set(holds.values_list("message", flat=True))


def holders_of(message_ids: Iterable[int]) -> dict[int, frozenset[int]]:
    """For each restricted one, the ids of the categories whose staff may read it."""
    holders: dict[int, frozenset[int]] = {}
    ids = list(message_ids)
    for pk, category_id in (
        deciding_holds().filter(message__in=ids).values_list("message", "category") if ids else ()
    ):
        holders[pk] = holders.get(pk, frozenset()) | {category_id}
    return holders


def audit_held(user: User, message_ids: Iterable[int | None]) -> set[int]:
    """Logs that the user was shown the restricted ones among these, and gives their ids."""
    audit_views(user, held := held_among(message_ids))
    return held
