"""The cells of an export of messages. `exports.py` has the headings, in the same order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ingest.bulk import columns_of
from ingest.models import Message, Sender, channel_in
from ingest.regional import local_zone
from ingest.tables.writer import Block, Cells
from lexicons.numbers import WHATSAPP
from triage.accounts.audit import audit_views
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import known_categories, visible_messages
from triage.categories.matrix.arrays import Mask, Rows
from triage.categories.matrix.id_sets import among
from triage.categories.models import Category, State, deciding_holds
from triage.desk.inbox.models import Need
from triage.desk.inbox.selection import Selection
from triage.fields.models import Field
from triage.fields.values import values_of
from triage.gazetteer.models import Place
from triage.setup.files.own_exports import listable

CHUNK_ROWS = 10_000
STORED = (
    *("pk", "external_id", "sender", "place", "entry__place", "text", "entry__translation", "entry__state"),
    *("source", "written_from", "attached"),
)
STATES = {state.value: state.name.lower() for state in State}
SMS_SOURCES = {Message.Source.GATEWAY.value: "sms"}
ZONE_STEP_SECONDS = 900  # Clocks change on the quarter hour.
MOST_KEPT_SENDERS = 300_000


class Sheet:
    """Makes the rows a chunk at a time, and each chunk a column at a time."""

    def __init__(self, selection: Selection, fields: Sequence[Field], file_format: str) -> None:
        self.user, self.matrix, self.fields = selection.user, selection.matrix, fields
        self.categories, self.zone = known_categories(self.user), local_zone()
        self.show = str if self.user.may_see_numbers else mask_numbers
        ranker = selection.ranker if selection.is_ranked else None
        self.ranking = (ranker.scores(self.matrix), ranker.matches(self.matrix)) if ranker else None
        self.senders, self.file_format = _Senders(), file_format
        self.place_names: dict[int | None, str] = {}
        self.pcodes: dict[int | None, str] = {None: ""}

    def blocks(self, message_ids: NDArray) -> Iterator[Block]:
        for at in range(0, len(message_ids), CHUNK_ROWS):
            yield self._block(message_ids[at : at + CHUNK_ROWS])

    def _block(self, chunk: NDArray) -> Block:
        # Asked again for each chunk, so a message restricted during a long download is left out.
        stored = columns_of(visible_messages(self.user).filter(among(chunk)), *STORED)
        holds, position = _holds(chunk, self.categories), {pk: at for at, pk in enumerate(stored[0])}
        for pk in [pk for pk, names in holds.items() if not names]:
            position.pop(pk, None)  # It was hidden just now.
        audit_views(self.user, [pk for pk in holds if pk in position])
        order = [position[pk] for pk in chunk.tolist() if pk in position]
        ids, external_ids, senders, written, places, texts, translations, states, *how, attached = (
            [column[at] for at in order] for column in stored
        )
        rows, show = self.matrix.rows_of(ids), self.show
        return [
            ids,
            external_ids,
            self._times(self.matrix.received[rows]),
            self.senders.codes_of(senders),
            *self._places(places, written),
            [*map(show, texts)],
            [text and show(text) for text in translations],
            *self._verdicts(ids, rows),
            [*map(STATES.get, states)],
            self._flags(self.matrix.urgent[rows]),
            *self._ranks(rows),
            [";".join(holds[pk]) if pk in holds else "" for pk in ids],
            *self._values(ids),
            self.senders.channels_of(senders, *how),
            [kinds.replace(" ", ";") if kinds else "" for kinds in attached],
        ]

    def _times(self, seconds: NDArray) -> Cells:
        if self.file_format != "csv":
            return [datetime.fromtimestamp(each, self.zone) for each in seconds.tolist()]
        # This gives the same text as the dates above, several times as quickly.
        steps, at = np.unique(seconds // ZONE_STEP_SECONDS * ZONE_STEP_SECONDS, return_inverse=True)
        moments = [datetime.fromtimestamp(each, self.zone) for each in steps.tolist()]
        shifts = [moment.utcoffset() for moment in moments]
        endings = {
            shift: str(moment)[19:] for shift, moment in dict(zip(shifts, moments, strict=True)).items()
        }
        local = np.datetime_as_string(seconds.astype("M8[s]") + np.array(shifts, "m8[s]")[at]).tolist()
        pairs = zip(local, at.tolist(), strict=True)
        return [text.replace("T", " ") + endings[shifts[step]] for text, step in pairs]

    def _flags(self, mask: Mask) -> Cells:
        return (np.where(mask, "1", "0") if self.file_format == "csv" else mask.astype(int)).tolist()

    def _places(self, place_ids: Sequence[int | None], written: Sequence[str]) -> list[Cells]:
        new = Place.objects.filter(pk__in=[pk for pk in set(place_ids) if pk and pk not in self.pcodes])
        for pk, name, pcode in new.values_list("pk", "name", "pcode"):
            self.place_names[pk], self.pcodes[pk] = name, pcode
        shown = {text: self.show(text) for text in set(written)}
        return [
            [*map(self.place_names.get, place_ids, map(shown.get, written))],
            [*map(self.pcodes.get, place_ids)],
        ]

    def _verdicts(self, ids: Sequence[int], rows: Rows) -> list[Cells]:
        """Where each was accepted, and its outcomes there."""
        names, outcomes = [""] * len(ids), [""] * len(ids)
        at = np.flatnonzero(self.matrix.accepted[rows].any())
        found = _outcomes(self.matrix.message_id[rows[at]], self.categories)
        names_of = cache(lambda *pks: ";".join(each.name for each in self.categories if each.pk in pks))
        for index, accepted in zip(at.tolist(), self.matrix.accepted[rows[at]].tolist(), strict=True):
            names[index], outcomes[index] = names_of(*accepted), ";".join(found.get(ids[index], ()))
        return [names, outcomes]

    def _ranks(self, rows: Rows) -> list[Cells]:
        if not self.ranking:
            return [[""] * len(rows)] * 2
        scores, matches = self.ranking
        return [[round(score, 4) for score in scores[rows].tolist()], self._flags(matches[rows])]

    def _values(self, ids: Sequence[int]) -> list[Cells]:
        values = values_of(self.user, ids) if self.fields else {}
        return [[values[pk][each].value if each in values[pk] else "" for pk in ids] for each in self.fields]


class _Senders:
    """A sender's channel is known only from their encrypted address, so each is loaded once."""

    def __init__(self) -> None:
        self.codes: dict[int | None, str] = {None: ""}
        self.channels: dict[int | None, str] = {}

    def codes_of(self, sender_ids: Sequence[int | None]) -> Cells:
        if len(self.codes) > MOST_KEPT_SENDERS:
            self.codes, self.channels = {None: ""}, {}
        new = [pk for pk in set(sender_ids) if pk and pk not in self.codes]
        ids, codes, numbers = columns_of(
            Sender.objects.filter(among(new)), "pk", "pseudonym", "number_encrypted"
        )
        self.codes.update(zip(ids, codes, strict=True))
        self.channels |= {pk: each for pk, each in zip(ids, map(channel_in, numbers), strict=True) if each}
        return [*map(self.codes.get, sender_ids)]

    def channels_of(self, sender_ids: Sequence[int | None], *how: Sequence[Any]) -> Cells:
        """As `Message.channel`, but it names SMS. We do not know how an imported or typed-in text came.

        Call it after `codes_of`. `how` has the messages' sources, and the further addresses that wrote them.
        """
        return [
            WHATSAPP if address else self.channels.get(pk) or SMS_SOURCES.get(source, "")
            for pk, source, address in zip(sender_ids, *how, strict=True)
        ]


def _holds(message_ids: NDArray, categories: list[Category]) -> dict[int, list[str]]:
    """For each restricted message, the names of those among `categories` that hold it."""
    names = {category.pk: listable(category.name) for category in categories}
    holds: dict[int, list[str]] = {}
    found = deciding_holds().filter(among(message_ids, "message")).order_by("category__name")
    for pk, category_id in found.values_list("message", "category"):
        holds.setdefault(pk, []).extend([names[category_id]] if category_id in names else [])
    return holds


def _outcomes(message_ids: NDArray, categories: list[Category]) -> dict[int, list[str]]:
    outcomes = defaultdict(list)
    needs = Need.objects.filter(among(message_ids, "message"), category__in=categories)
    for pk, name, outcome in needs.order_by("category__name").values_list(
        "message", "category__name", "outcome"
    ):
        outcomes[pk].append(f"{name}: {outcome}")
    return outcomes
