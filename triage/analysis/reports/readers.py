"""Who asks for the tidy tables, and which messages they get."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.audit import audit_views
from triage.accounts.models import Token, User
from triage.categories.access.visibility import held_among, visible_messages, with_slug, worked_categories
from triage.categories.matrix.arrays import Rows
from triage.categories.models import Category
from triage.desk.inbox.filters import Filters, Lane
from triage.desk.inbox.selection import Selection

CHUNK_ROWS = 1000


@dataclass(frozen=True)
class Chunk:
    ids: list[int]
    rows: Rows


class Reader:
    """`user` is the one whose clearance counts. For a read-only token, that is not its `owner`."""

    def __init__(self, owner: User, token: Token | None, filters: Filters, *, with_texts: bool) -> None:
        self.owner, self.user, self.with_texts = owner, owner, with_texts
        if token and token.is_read_only:
            _check_scope(token, filters, with_texts)
            # No row names this id, so the access rule finds no clearance for it.
            self.user = User(pk=0, role=owner.role)
        self.categories: list[Category] = [
            each for each in worked_categories(owner) if self.user is owner or not each.restricted
        ]
        if filters.category:
            with_slug(self.categories, filters.category)
        self.selection = Selection(self.user, filters)
        self.matrix = self.selection.matrix

    @cached_property
    def rows(self) -> Rows:
        """In the order of their ids. The owner's bars and limits hold for a token too."""
        rows = np.flatnonzero(self.selection.mask)
        if self.user is not self.owner:
            own = Selection(self.owner, Filters())
            rows = rows[np.isin(self.matrix.message_id[rows], own.matrix.message_id[own.mask])]
        return rows[np.argsort(self.matrix.message_id[rows])]

    @property
    def messages(self) -> QuerySet[Message]:
        visible = visible_messages(self.owner)
        return visible if self.user is self.owner else visible & visible_messages(self.user)

    def chunks(self) -> Iterator[Chunk]:
        """The rule is asked again for each, so a message restricted during a long download is left out."""
        for start in range(0, len(self.rows), CHUNK_ROWS):
            rows = self.rows[start : start + CHUNK_ROWS]
            ids = self.matrix.message_id[rows]
            seen = list(self.messages.filter(pk__in=ids.tolist()).order_by("pk").values_list("pk", flat=True))
            if self.user is self.owner:
                audit_views(self.owner, held_among(seen))
            yield Chunk(seen, rows[np.isin(ids, seen)])


def _check_scope(token: Token, filters: Filters, with_texts: bool) -> None:
    # Searches would tell what each message says, one word at a time.
    if (with_texts or filters.q) and token.scope != Token.Scope.TABLES_WITH_TEXTS:
        raise PermissionDenied(_("This token gives no texts, and cannot search them."))
    if filters.lane == Lane.MINE:
        raise InputError(_("A read-only token has no work of its own. Filter by owner instead."))
