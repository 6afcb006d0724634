"""Reads and checks a file of past messages. The command and the upload page both start here."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from functools import cached_property
from itertools import chain

from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.consent import opts_out
from ingest.intake import Incoming
from ingest.languages import language_named, message_languages
from ingest.limits import MAX_TEXT_LENGTH
from ingest.models import Gateway
from ingest.regional import local_zone
from ingest.tables.dates import DateOrder
from ingest.tables.kinds import category_lists
from ingest.tables.reader import Source, read_table
from ingest.tables.table import Rejection, Table
from ingest.tables.values import quoted, tidy_name
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.catalogue import slug_of
from triage.fields.catalogue import field_named, match_names
from triage.fields.models import Field, all_fields
from triage.setup.files import own_exports
from triage.setup.files.models import Import
from triage.setup.files.storing import Storing

OPTIONAL_COLUMNS = ("id", "sender", "sent_at", "place", "categories", "urgent", "translation", "language")
COLUMNS = ("text", *OPTIONAL_COLUMNS)
CLOCK_ERROR = timedelta(days=1)  # A wrong time zone can put a date this far ahead.


@dataclass(frozen=True)
class ImportOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # Headings, by our column or by a field's name.
    date_order: DateOrder | None = None
    zone: tzinfo | None = None
    gateway: Gateway | None = None
    labels: Mapping[str, str] = field(default_factory=dict)  # A label's category, or "" to leave it out.
    fully_coded: bool = True  # Otherwise nobody has read a row that has no label.
    has_header: bool | None = None


class MessageFile:
    """A file, read and checked whole before anything is stored. Its length is that of its usable rows."""

    def __init__(self, source: Source, options: ImportOptions) -> None:
        self.options = options
        chosen = {name: heading for name, heading in options.columns.items() if name in COLUMNS}
        self.table = table = read_table(
            source, ("text",), OPTIONAL_COLUMNS, chosen=chosen, has_header=options.has_header, lenient=True
        )
        self.fields = field_columns(table, options.columns)
        self.dates = self._past_dates()
        self.export_times: list[datetime | None] = []  # Only in one of our own exports.
        if own_exports.name_of(table, "sender_code") or own_exports.name_of(table, "restricted_in"):
            self.export_times = self._dates(own_exports.name_of(table, "received_at"))
        self.holds = own_exports.read_holds(table)
        self.written_labels = category_lists(table.column("categories"))
        self.labels = _renamed(self.written_labels, options.labels)
        self._reject_unusable_names()
        self.languages = [cell and language_named(tidy_name(cell)) for cell in table.column("language")]
        self.translations = table.convert("translation", _short_enough, "")
        self.texts = table.convert("text", _short_enough, "")
        self.indexes = [
            index for index, text in enumerate(self.texts) if text and index not in table.rejections
        ]
        self.empty_count = len(table) - len(self.indexes) - len(table.rejections)
        self.senders, self.ids, self.places, self.marks = map(
            table.column, ("sender", "id", "place", "urgent")
        )
        # The categories that the file names are those that it judges: it says nothing about others.
        self.category_names = list(
            dict.fromkeys(name for index in self.indexes for name in self.labels[index])
        )

    def __len__(self) -> int:
        return len(self.indexes)

    @property
    def rejections(self) -> list[Rejection]:
        return [self.table.rejections[index] for index in sorted(self.table.rejections)]

    @cached_property
    def unread_values(self) -> dict[Field, int]:
        """For each field that the file fills, how many of its cells cannot be read and are left out."""
        unread = {}
        for each, name in self.fields.items():
            cells = Counter(map(self.table.cells[name].__getitem__, self.indexes))
            unread[each] = sum(count for cell, count in cells.items() if cell and not each.read(cell))
        return unread

    @cached_property
    def requests(self) -> dict[int, bool]:
        """By row, True for a STOP and False for a START."""
        asks = {
            text: opts_out(text) for text in {self.texts[each] for each in self.indexes if self.senders[each]}
        }
        found = ((index, asks[self.texts[index]]) for index in self.indexes if self.senders[index])
        return {index: is_stop for index, is_stop in found if is_stop is not None}

    @property
    def counts(self) -> dict[str, int]:
        """Those that the file alone decides, by their names in an `Import`."""
        return {
            "total": len(self),
            "without_text": self.empty_count,
            "outgoing": self.table.outgoing_count,
            "undated": sum(self.dates[index] is None for index in self.indexes),
            "rejected": len(self.table.rejections),
            "unread_values": sum(self.unread_values.values()),
        }

    def incoming(self, index: int, repeat_key: str) -> Incoming:
        cells = self.table.cells
        values = {each.slug: cells[name][index] for each, name in self.fields.items() if cells[name][index]}
        return Incoming(
            *(self.texts[index], self.senders[index], self.ids[index], self.dates[index], self.places[index]),
            repeat_key=repeat_key,
            fields=values,
            translation=self.translations[index],
            language=self.languages[index],
        )

    def record(self, user: User | None) -> Import:
        """For a file that was not uploaded."""
        name, state = self.table.name[-200:], Import.State.RUNNING
        return Import.objects.create(
            user=user, name=name, state=state, started_at=timezone.now(), **self.counts
        )

    def store(self, user: User | None, upload: Import | None = None) -> Iterator[tuple[int, int]]:
        """One short transaction at a time. Yields how many rows each held, and how many were new."""
        return Storing(self, upload or self.record(user)).run()

    def _dates(self, name: str) -> list[datetime | None]:
        zone = self.options.zone or local_zone()
        return self.table.dates(name, zone, self.options.date_order, message_languages())

    def _past_dates(self) -> list[datetime | None]:
        dates, latest = self._dates("sent_at"), timezone.now() + CLOCK_ERROR
        for index, date in enumerate(dates):
            if date and date > latest:
                cell = quoted(self.table.cells["sent_at"][index])
                self.table.reject(index, _("the date %s is in the future") % cell)
        return dates

    def _reject_unusable_names(self) -> None:
        unusable = set(
            filter(_is_unusable, {name for names in chain(self.labels, self.holds) for name in names})
        )
        for index, names in enumerate(self.labels if unusable else []):
            for name in unusable.intersection([*names, *self.holds[index]]):
                self.table.reject(index, _("%s cannot be the name of a category") % quoted(name))


def field_columns(table: Table, chosen: Mapping[str, str]) -> dict[Field, str]:
    """The column of each field, even if that column is also read as the place."""
    names = {heading: name for name, heading in table.headings.items()}
    headings = match_names(all_fields(), names)
    headings |= {field_named(name): heading for name, heading in chosen.items() if name not in COLUMNS}
    for heading in set(headings.values()) - {"", *names}:
        raise InputError(f"{table.name}: {_('it has no %s column') % quoted(heading)}.")
    return {each: names[heading] for each, heading in headings.items() if heading}


def _renamed(labels: list[list[str]], chosen: Mapping[str, str]) -> list[list[str]]:
    if not chosen:
        return labels
    new = {tidy_name(label).casefold(): tidy_name(name) for label, name in chosen.items()}
    return [list(filter(None, (new.get(name.casefold(), name) for name in names))) for names in labels]


def _is_unusable(category_name: str) -> bool:
    try:
        slug_of(category_name)
    except InputError:
        return True
    return False


def _short_enough(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(_("is longer than %s characters") % f"{MAX_TEXT_LENGTH:,}")
    return text
