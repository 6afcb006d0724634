"""The one access rule. Every list, count, search, export, preview and suggestion starts here.

Staff see a triaged message unless they are barred from it, or it is held in restricted categories
and they are cleared for none of those. Partners see none: they get referrals. The rule is given
for the database and for the matrix, and a test holds the two together.
"""

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.matrix import Mask, Matrix
from triage.categories.models import Bar, Category, Restriction, State
from triage.core.abilities import Can


def visible_messages(user: User) -> QuerySet[Message]:
    if not user.can(Can.READ):
        return Message.objects.none()
    holds = Restriction.objects.filter(message=OuterRef("pk"), released=False)
    bars = Bar.objects.filter(Q(message=OuterRef("pk")) | Q(sender=OuterRef("sender")), user=user)
    return Message.objects.filter(
        ~Exists(holds) | Exists(holds.filter(category__members=user)),
        ~Exists(bars),
        entry__state__lt=State.ERASED,
    )


def visible_rows(user: User, matrix: Matrix) -> Mask:
    if not user.can(Can.READ):
        return np.zeros(len(matrix), bool)
    mask = unrestricted_rows(matrix, cleared=sum(category.bit for category in clearances(user)))
    if bars := list(user.bars.values_list("message_id", "sender_id")):
        mask &= ~matrix.mask_of(message for message, _ in bars)
        mask &= ~np.isin(matrix.sender, [sender for _, sender in bars if sender])
    return mask


def unrestricted_rows(matrix: Matrix, cleared: int = 0) -> Mask:
    """What may feed a model or a digest: rows that nothing holds, or that one of the `cleared` bits does."""
    mask = matrix.held == 0
    if cleared:
        mask |= (matrix.held & cleared) != 0
    return mask & (matrix.state < State.ERASED.value)


def visible_message(user: User, message_id: int) -> Message:
    """A hidden message looks exactly like one that does not exist."""
    message = visible_messages(user).select_related("entry", "sender").filter(pk=message_id).first()
    if message is None:
        raise Http404
    return message


def clearances(user: User) -> QuerySet[Category]:
    return user.categories.filter(restricted=True)


def known_categories(user: User) -> QuerySet[Category]:
    """Those whose verdicts, outcomes and counts this user may learn of. All may know the names."""
    return Category.objects.filter(Q(restricted=False) | Q(pk__in=user.categories.all()))


def worked_categories(user: User) -> QuerySet[Category]:
    """The queues that this user opens. Limits choose work; they are not secrecy."""
    if not user.can(Can.READ):
        return Category.objects.none()
    return user.categories.all() if user.is_limited else known_categories(user)


def worked_category(user: User, slug: str) -> Category:
    category = worked_categories(user).filter(slug=slug).first()
    if category is None:
        raise Http404
    return category
