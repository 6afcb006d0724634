"""Who asks for the tidy tables, and which messages and categories they get."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, Q, QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.audit import audit_views
from triage.accounts.models import Token, User
from triage.analysis.insights.census import Census
from triage.analysis.insights.figures import LAST_DAY
from triage.categories.access.masking import mask_numbers, text_for
from triage.categories.access.visibility import (
    held_among,
    holds_on,
    unrestricted_rows,
    visible_messages,
    worked_categories,
)
from triage.categories.matrix.arrays import Mask, Rows
from triage.desk.inbox.filters import Filters
from triage.desk.inbox.selection import Selection
from triage.detection.places.atlas import current_atlas
from triage.fields.models import Field
from triage.setup.files.exports import MAX_XLSX_ROWS

CHUNK_ROWS = 2000


@dataclass(frozen=True)
class Request:
    """Texts, fields and restricted messages are given only to those who ask for them."""

    filters: Filters
    file_format: str = "csv"
    texts: bool = False
    restricted: bool = False
    fields: Sequence[Field] = ()


@dataclass(frozen=True)
class Chunk:
    """Some messages, in the order of their ids."""

    ids: list[int]
    rows: Rows
    held: set[int]


def covering(field: str, ids: list[int]) -> Q:
    """At least these ascending ids. Where they lie close together, a range is far quicker than a list."""
    if ids and ids[-1] - ids[0] < 2 * len(ids):
        return Q(**{f"{field}__gte": ids[0], f"{field}__lte": ids[-1]})
    return Q(**{f"{field}__in": ids})


class Reader:
    def __init__(self, user: User, token: Token | None, asked: Request) -> None:
        self.user, self.asked = user, asked
        self.is_read_only = bool(token and token.is_read_only)
        if self.is_read_only and asked.restricted:
            raise PermissionDenied(_("A read-only token never gives restricted messages."))
        if token and token.scope == Token.Scope.TABLES and asked.texts:
            raise PermissionDenied(_("This token gives no texts."))
        if asked.filters.place and asked.filters.place not in current_atlas().sites:
            raise Http404
        self.selection = Selection(user, asked.filters)
        self.matrix = self.selection.matrix
        self.categories = [
            each for each in worked_categories(user) if asked.restricted or not each.restricted
        ]

    @cached_property
    def rows(self) -> Rows:
        """In the order of their ids."""
        rows = np.flatnonzero(self._mask(self.selection.mask))
        return rows[np.argsort(self.matrix.message_id[rows])]

    @cached_property
    def census(self) -> Census:
        return Census(
            self.matrix,
            self._mask(self.selection.mask),
            self.categories,
            "",
            self._mask(self.selection.visible),
        )

    @cached_property
    def counted_rows(self) -> Rows:
        """An estimate needs the messages that no queue suggests too, even for someone with limits."""
        census, filters = self.census, self.asked.filters
        since, until = filters.since or date.min, min(filters.until or LAST_DAY, LAST_DAY)
        return census.readable_rows(since, until, census.atlas.sites.get(filters.place or 0))

    def _mask(self, mask: Mask) -> Mask:
        return mask if self.asked.restricted else mask & unrestricted_rows(self.matrix)

    @property
    def messages(self) -> QuerySet[Message]:
        visible = visible_messages(self.user)
        return visible if self.asked.restricted else visible.filter(~Exists(holds_on("pk")))

    def chunks(self, rows: Rows) -> Iterator[Chunk]:
        """The rule is asked again for each, so a message restricted during a long download is left out."""
        for start in range(0, len(rows), CHUNK_ROWS):
            some = rows[start : start + CHUNK_ROWS]
            ids = self.matrix.message_id[some]
            found = self.messages.filter(covering("pk", ids.tolist())).values_list("pk", flat=True)
            is_seen = np.isin(ids, list(found))
            seen = ids[is_seen].tolist()
            held = held_among(seen) if self.asked.restricted else set()
            audit_views(self.user, held)
            yield Chunk(seen, some[is_seen], held)

    def among(self, message_ids: QuerySet) -> Rows:
        """The reader's rows that have one of these ids."""
        return self.rows[self.matrix.mask_of(message_ids)[self.rows]]

    def check_size(self, rows: int) -> None:
        if self.asked.file_format == "xlsx" and rows > MAX_XLSX_ROWS:
            raise InputError(_("This table is too large for XLSX. Choose CSV, or a shorter period."))

    def show(self, text: str) -> str:
        return mask_numbers(text) if self.is_read_only else text_for(self.user, text)
