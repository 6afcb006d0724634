"""Brings a file of past messages into the database. The command and the upload page both run this."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from itertools import chain, islice

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.bulk import insert_rows
from ingest.intake import Draft, Incoming, Stored, draft, save_drafts
from ingest.limits import MAX_TEXT_LENGTH
from ingest.models import Gateway, Message
from ingest.regional import local_zone
from ingest.tables.dates import DateOrder
from ingest.tables.kinds import category_lists
from ingest.tables.reader import Source, read_table
from ingest.tables.table import Rejection, Table
from ingest.tables.values import quoted
from lexicons.errors import InputError
from ranking.model import MOST_CATEGORIES
from triage.accounts.models import User
from triage.categories.catalogue import ensure_category, slug_of
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category
from triage.categories.verdicts import import_labels
from triage.fields.catalogue import match_names
from triage.fields.models import Field, all_fields
from triage.setup.files import own_exports
from triage.setup.files.models import WaitingMark
from triage.setup.files.pacing import Pacer

OPTIONAL_COLUMNS = ("id", "sender", "sent_at", "place", "categories", "urgent")
COLUMNS = ("text", *OPTIONAL_COLUMNS)
BATCH_ROWS = 250
VERDICTS_PER_MESSAGE = 8  # This many labels take as long to write as one message.
SUBSCRIBER_DIGITS = 7


@dataclass(frozen=True)
class ImportOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # Headings, where they cannot be guessed.
    date_order: DateOrder | None = None
    zone: tzinfo | None = None
    gateway: Gateway | None = None


class MessageFile:
    """A file, read and checked whole before anything is stored. Its length is that of its usable rows."""

    def __init__(self, source: Source, options: ImportOptions) -> None:
        self.gateway = options.gateway
        self.table = table = read_table(
            source, ("text",), OPTIONAL_COLUMNS, chosen=options.columns, lenient=True
        )
        zone = options.zone or local_zone()
        self.dates = table.dates("sent_at", zone, options.date_order)
        self.export_times: list[datetime | None] = []  # Only in one of our own exports.
        if own_exports.name_of(table, "sender_code") or own_exports.name_of(table, "restricted_in"):
            self.export_times = table.dates(
                own_exports.name_of(table, "received_at"), zone, options.date_order
            )
        self.holds = own_exports.read_holds(table)
        self.labels = category_lists(table.column("categories"))
        unusable = set(
            filter(_is_unusable, {name for names in chain(self.labels, self.holds) for name in names})
        )
        for index, names in enumerate(self.labels if unusable else []):
            for name in unusable.intersection([*names, *self.holds[index]]):
                table.reject(index, f"{quoted(name)} cannot be the name of a category")
        self.holders: dict[str, Category] = {}  # By their names in the file, once storing has begun.
        self.marks = table.column("urgent")
        texts = table.convert("text", _short_enough, "")
        self.indexes = [index for index, text in enumerate(texts) if text and index not in table.rejections]
        self.empty_count = len(table) - len(self.indexes) - len(table.rejections)
        self.fields = field_columns(table)
        # The categories that the file names are those that it judges: it says nothing about others.
        self.category_names = list(
            dict.fromkeys(name for index in self.indexes for name in self.labels[index])
        )

    def __len__(self) -> int:
        return len(self.indexes)

    @property
    def rejections(self) -> list[Rejection]:
        return [self.table.rejections[index] for index in sorted(self.table.rejections)]

    @property
    def unread_values(self) -> dict[Field, int]:
        """For each field that the file fills, how many of its cells cannot be read and are left out."""
        unread = {}
        for each, name in self.fields.items():
            cells = Counter(map(self.table.cells[name].__getitem__, self.indexes))
            unread[each] = sum(count for cell, count in cells.items() if cell and not each.read(cell))
        return unread

    def store(self, user: User | None, start: int = 0) -> Iterator[tuple[int, int]]:
        """One short transaction at a time. Yields how many rows each held, and how many were new."""
        originals = (
            own_exports.find_originals(self.table, self.indexes, self.export_times)
            if self.export_times
            else {}
        )
        holding_names = {
            name for index in self.indexes if index not in originals for name in self.holds[index]
        }
        _check_room({*holding_names, *self.category_names})
        # These come first, so that a label of the same name does not make the category an open one.
        self.holders = {name: own_exports.holding_category(user, name) for name in sorted(holding_names)}
        categories = ensure_categories(user, self.category_names)
        size = max(1, BATCH_ROWS * VERDICTS_PER_MESSAGE // (VERDICTS_PER_MESSAGE + len(categories)))
        messages, pacer = islice(self._incoming(), start, None), Pacer()
        for at in range(start, len(self), size):
            batch = dict(zip(self.indexes[at : at + size], islice(messages, size), strict=True))
            here = {index: Stored(pk, False) for index in batch if (pk := originals.get(index))}
            others = {index: message for index, message in batch.items() if index not in originals}
            drafts = draft(self.gateway, list(others.values()), Message.Source.IMPORT)
            with pacer.turn():
                added = self._save(dict(zip(others, drafts, strict=True)), here, categories)
            yield len(batch), added

    def _save(
        self, drafts: dict[int, Draft], here: dict[int, Stored], categories: dict[str, Category]
    ) -> int:
        # Together, so that a restricted message is never seen first.
        with changing() if categories or self.holders else transaction.atomic():
            saved = dict(zip(drafts, save_drafts(list(drafts.values())), strict=True))
            stored = saved | here
            if categories:
                self._save_labels(stored, categories)
            self._save_holds(saved)
            marks = [
                (each.id, self.marks[index] == "1") for index, each in stored.items() if self.marks[index]
            ]
            insert_rows(WaitingMark, ["message_id", "urgent"], marks, skip_conflicts=True)
        return sum(message.is_new for message in stored.values())

    def _save_labels(self, stored: dict[int, Stored], categories: dict[str, Category]) -> None:
        # Read afresh, since one may have been restricted while we were importing.
        judged = set(Category.objects.filter(pk__in=[each.pk for each in categories.values()]))
        groups: dict[frozenset[Category], dict[int, set[Category]]] = defaultdict(dict)
        for index, message in stored.items():
            own = {categories[name] for name in self.labels[index]}
            # A hold that nobody has reviewed is not a "no".
            unread = {self.holders.get(name) or categories.get(name) for name in self.holds[index]} - own
            groups[frozenset(judged - unread)].setdefault(message.id, set()).update(own)
        for among, labels in groups.items():
            import_labels(labels, among)

    def _save_holds(self, saved: dict[int, Stored]) -> None:
        groups = defaultdict(list)
        for index, message in saved.items():
            for name, closed in self.holds[index].items():
                groups[name, closed].append(message.id)
        for (name, closed), message_ids in groups.items():
            own_exports.hold(self.holders[name], message_ids, closed=closed)

    def _incoming(self) -> Iterator[Incoming]:
        """A row without an id is known by what it says, and by how many rows above it say the same."""
        texts, ids, senders, places = map(self.table.column, ("text", "id", "sender", "place"))
        values = [(each.slug, self.table.cells[name]) for each, name in self.fields.items()]
        seen: Counter[tuple[str, str, datetime | None, str]] = Counter()
        for index in self.indexes:
            sent_at, repeat_key = self.dates[index], ""
            if not ids[index]:
                # Only the last digits, which every spelling of one number shares.
                sender = "".join(filter(str.isalnum, senders[index]))[-SUBSCRIBER_DIGITS:].casefold()
                content = (texts[index], sender, sent_at, places[index])
                seen[content] += 1
                repeat_key = f"row {seen[content]} {sent_at} {places[index]}"
            yield Incoming(
                *(texts[index], senders[index], ids[index], sent_at, places[index]),
                repeat_key=repeat_key,
                fields={slug: cells[index] for slug, cells in values if cells[index]} if values else None,
            )


def field_columns(table: Table) -> dict[Field, str]:
    """The column of each field whose name is a heading, even if that column is also read as the place."""
    names = {heading: name for name, heading in table.headings.items()}
    return {each: names[heading] for each, heading in match_names(all_fields(), names).items()}


def ensure_categories(user: User | None, names: Collection[str]) -> dict[str, Category]:
    """Adds none if there are too many, as when a column of free text was taken for categories."""
    _check_room(names)
    return {name: ensure_category(user, name) for name in names}


def _check_room(names: Collection[str]) -> None:
    slugs = {*map(slug_of, names), *Category.objects.values_list("slug", flat=True)}
    # A lone name may have been typed, and has a refusal of its own that speaks of no file.
    if len(names) > 1 and len(slugs) > MOST_CATEGORIES:
        raise InputError(
            _("The file names %(named)d categories, and there can be at most %(most)d in all.")
            % {"named": len(names), "most": MOST_CATEGORIES}
        )


def _is_unusable(category_name: str) -> bool:
    try:
        slug_of(category_name)
    except InputError:
        return True
    return False


def _short_enough(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"is longer than {MAX_TEXT_LENGTH:,} characters")
    return text
