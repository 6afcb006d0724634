"""Which rows of a file are here already. A preview and the import itself both ask this."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import islice, repeat
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import QuerySet

from ingest.bulk import MAX_PARAMETERS, ids_by
from ingest.crypto import keyed_hash
from ingest.intake import Draft, draft
from ingest.models import Gateway, Message
from ingest.regional import local_zone
from ingest.senders import hashes_for, read_address
from triage.accounts.models import User
from triage.categories.access.visibility import is_visible_to
from triage.setup.files import own_exports, versions
from triage.setup.files.models import Import, ImportedMessage

if TYPE_CHECKING:
    from triage.setup.files.importing import MessageFile

SUBSCRIBER_DIGITS = 7
SAMPLE_TEXTS = 50


class Batch(NamedTuple):
    """Each is by the index of its row."""

    drafts: dict[int, Draft]
    known: dict[int, int | None]  # The message's id. None if its words were erased, and must not come back.


class Repeats:
    def __init__(self, file: "MessageFile", user: User | None, series: str = "") -> None:
        self.file, self.gateway = file, file.options.gateway
        self.numbers, self.keys = _number_rows(file)
        self.series = series or (versions.find_series(self.keys, file.texts) if self.keys else "")
        self.originals = (
            own_exports.find_originals(file.table, file.indexes, file.export_times)
            if file.export_times
            else {}
        )
        self.twins = self._find_twins()
        self.spared = self._find_spared()
        # Counted as known, these would tell the user that cleared staff had worked on them.
        hidden = _spared_links().filter(~is_visible_to(user, "message")) if user else _spared_links().none()
        self.hidden = set(hidden.values_list("message", flat=True))

    def batches(self, sizes: Iterator[int], start: int = 0) -> Iterator[Batch]:
        rest = iter(self.file.indexes[start:])
        while indexes := list(islice(rest, next(sizes))):
            drafts = self._drafts(indexes)
            # Earlier releases knew a row without its series.
            old = {
                index: (each.row.fingerprint, each.old_fingerprint)
                for index, each in drafts.items()
                if index in self.keys
            }
            ids = ids_by(Message, "fingerprint", [each for pair in old.values() for each in pair if each])
            known: dict[int, int | None] = {
                index: ids[each] for index, pair in old.items() for each in pair if each in ids
            }
            for found in (self.twins, self.originals):
                known |= {index: found[index] for index in drafts if index in found}
            yield Batch({index: self._in_series(index, each) for index, each in drafts.items()}, known)

    def count_new(self) -> int:
        new: set[str] = set()
        for drafts, known in self.batches(repeat(MAX_PARAMETERS // 2)):
            unknown = {index: each for index, each in drafts.items() if index not in known}
            prints = {index: (each.row.fingerprint, each.old_fingerprint) for index, each in unknown.items()}
            ids = ids_by(Message, "fingerprint", [each for pair in prints.values() for each in pair if each])
            for index, (own, old) in prints.items():
                pk = ids.get(own) or ids.get(old) or self.spared.get(index)
                if pk is None or pk in self.hidden:
                    new.add(own)
        return len(new)

    def _drafts(self, indexes: Sequence[int]) -> dict[int, Draft]:
        file = self.file
        incoming = [
            file.incoming(
                at, "" if file.ids[at] else f"row {self.numbers[at]} {file.dates[at]} {file.places[at]}"
            )
            for at in indexes
        ]
        return dict(zip(indexes, draft(self.gateway, incoming, Message.Source.IMPORT), strict=True))

    def _in_series(self, index: int, plain: Draft) -> Draft:
        if index not in self.keys:
            return plain
        row = plain.row._replace(fingerprint=versions.fingerprint(self.series, self.keys[index]))
        return plain._replace(row=row, old_fingerprint="")

    def _find_twins(self) -> dict[int, int]:
        """Messages with a row's id, sender and words. A gateway keeps the spaces that the reader drops."""
        file = self.file
        rows = defaultdict(list)
        for index in file.indexes if any(file.ids) and Gateway.objects.exists() else ():
            rows[file.ids[index]].append(index)
        twins, ids = {}, list(filter(None, rows))
        messages = Message.objects.all() if self.gateway else Message.objects.exclude(gateway=None)
        for at in range(0, len(ids), MAX_PARAMETERS):
            found = messages.filter(external_id__in=ids[at : at + MAX_PARAMETERS])
            for pk, id_, text, sender in found.values_list(
                "pk", "external_id", "text", "sender__number_hash"
            ):
                for index in rows[id_]:
                    if text.split() == file.texts[index].split() and self._is_from(index, sender):
                        twins[index] = pk
        return twins

    def _is_from(self, index: int, number_hash: str | None) -> bool:
        address = read_address(self.file.senders[index], self.gateway.region if self.gateway else "")
        return number_hash in hashes_for(address) if address.number else number_hash is None

    def _find_spared(self) -> dict[int, int]:
        """What an undo of this file spared. Now that it is mended, its dates or senders may differ."""
        file, links = self.file, _spared_links()
        if not (undone := list(Import.objects.filter(pk__in=links.values("upload")))):
            return {}
        rows = defaultdict(list)
        for index in file.indexes:
            rows[file.texts[index]].append(index)
        hashes = set(map(keyed_hash, rows))
        same = [
            each for each in undone if len(hashes.intersection(each.text_sample)) * 2 > len(each.text_sample)
        ]
        columns = ("text", "sender__number_hash", "external_id", "sent_at")
        messages = Message.objects.filter(pk__in=links.filter(upload__in=same).values("message")).order_by(
            "pk"
        )
        spared = {}
        for pk, text, sender, id_, date in messages.values_list("pk", *columns):
            if rows.get(text):
                likeness = {
                    at: (file.ids[at] == id_, self._is_from(at, sender), file.dates[at] == date)
                    for at in rows[text]
                }
                rows[text].remove(index := max(likeness, key=likeness.__getitem__))
                spared[index] = pk
        return spared


def _spared_links() -> QuerySet[ImportedMessage]:
    undone = Import.objects.filter(state=Import.State.UNDONE)
    return ImportedMessage.objects.filter(upload__in=undone.values("pk"), is_spared=True)


def text_sample(file: "MessageFile") -> list[str]:
    texts = list(dict.fromkeys(file.texts[index] for index in file.indexes))
    return list(map(keyed_hash, texts[:: len(texts) // SAMPLE_TEXTS + 1]))


def _number_rows(file: "MessageFile") -> tuple[list[int], dict[int, str]]:
    """A row without an id is known by what it says, and by how many rows down to it say the same.

    Gives those numbers, and a key for each row that could as well be another message of another file.
    """
    numbers, keys = [0] * len(file.table), {}
    seen: Counter[tuple[str, str, datetime | None, str]] = Counter()
    zone = file.options.zone or local_zone()
    for index in file.indexes:
        if file.ids[index]:
            continue
        # Only the last digits, which every spelling of one number shares.
        sender = "".join(filter(str.isalnum, file.senders[index]))[-SUBSCRIBER_DIGITS:].casefold()
        date = file.dates[index]
        content = (file.texts[index], sender, date, file.places[index])
        seen[content] = numbers[index] = seen[content] + 1
        if not date or (not sender and date.astimezone(zone).time() == time.min):
            keys[index] = keyed_hash(*map(str, content), str(numbers[index]))
    return numbers, keys
