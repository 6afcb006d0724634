"""Stores a file's rows in short transactions, each with the record that an undo needs."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from math import ceil
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import F

from ingest.bulk import insert_rows
from ingest.intake import save_drafts
from ingest.large_writes import large_write
from ingest.models import Message
from ingest.senders import find_sender
from triage.accounts.audit import audit
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Category, Entry, LanguageSource, State
from triage.categories.verdicts import import_labels
from triage.core.pacing import Pacer, line_is_busy
from triage.desk.inbox.models import Event
from triage.fields.models import Value
from triage.setup.files import own_exports, undoing, versions
from triage.setup.files.labelling import check_room, ensure_categories
from triage.setup.files.models import Import, ImportedMessage, WaitingMark
from triage.setup.files.repeats import Batch, Repeats, text_sample

if TYPE_CHECKING:
    from triage.setup.files.importing import MessageFile

# A large transaction writes fewer pages for each row, but live messages would have to wait for it.
BATCH_ROWS, BUSY_LINE_SHARE = 4000, 0.25
VERDICTS_PER_MESSAGE = 8  # This many labels take as long to write as one message.

Changes = dict[int, dict[str, Any]]  # by message


class Storing:
    def __init__(self, file: "MessageFile", upload: Import) -> None:
        self.file, self.upload = file, upload
        # It is empty once someone has stopped or undone the import, or an erasure has rewritten its file.
        self.while_running = Import.objects.filter(pk=upload.pk, state=Import.State.RUNNING, rewritten=False)
        undoing.finish_undos()  # Otherwise rows would count as known, and then go.
        self.repeats = Repeats(file, upload.user, upload.series)
        rows = (index for index in file.indexes if index not in self.repeats.originals)
        self.holding_names = sorted({name for index in rows for name in file.holds[index]})
        self.holders: dict[str, Category] = {}  # By their names in the file.
        self.categories: dict[str, Category] = {}

    def run(self) -> Iterator[tuple[int, int]]:
        file, upload, pacer = self.file, self.upload, Pacer()
        check_room({*self.holding_names, *file.category_names})
        self.while_running.update(series=self.repeats.series, text_sample=text_sample(file))
        versions.remember(self.repeats.series, self.repeats.keys)
        size = max(1, BATCH_ROWS * VERDICTS_PER_MESSAGE // (VERDICTS_PER_MESSAGE + len(file.category_names)))
        changes_entries = file.category_names or self.holding_names or any(file.languages)
        sizes = (ceil(size * BUSY_LINE_SHARE) if line_is_busy() else size for _ in count())
        for batch in self.repeats.batches(sizes, upload.done):
            ending_stops = self._ending_stops(batch)
            turn = pacer.turn(gives_way=len(batch.drafts) < size)
            # Together, so that a restricted message is never seen first.
            with turn, large_write(size), changing() if changes_entries else transaction.atomic():
                if not self.while_running.update(done=F("done") + len(batch.drafts), attempts=0):
                    break
                added = self._save(batch, ending_stops)
                self.while_running.update(added=F("added") + added)
            upload.added += added
            yield len(batch.drafts), added
        self.while_running.update(state=Import.State.DONE, sealed_preview="", sealed_plan="")
        if not Import.objects.filter(pk=upload.pk, rewritten=True, state=Import.State.RUNNING).exists():
            audit(upload.user, "messages imported", f"{upload.added} new of {len(file)}")

    def _ending_stops(self, batch: Batch) -> set[int]:
        """The rows in which someone who has opted out writes START."""
        starts = (index for index in batch.drafts if self.file.requests.get(index) is False)
        senders = {index: find_sender(batch.drafts[index].address.number) for index in starts}
        return {index for index, sender in senders.items() if sender and sender.opted_out}

    def _save(self, batch: Batch, ending_stops: set[int]) -> int:
        drafts = {index: each for index, each in batch.drafts.items() if index not in batch.known}
        self._take_over_spared(batch)
        last_value = (
            Value.objects.order_by("pk").values_list("pk", flat=True).last() if self.file.fields else 0
        )
        saved = dict(zip(drafts, save_drafts(list(drafts.values())), strict=True))
        new = {each.id for each in saved.values() if each.is_new}
        ids = {index: each.id for index, each in saved.items()}
        ids |= {index: pk for index, pk in batch.known.items() if pk}
        if old := set(ids.values()) - new:
            erased = set(Entry.objects.filter(pk__in=old, state=State.ERASED).values_list("pk", flat=True))
            ids, old = {index: pk for index, pk in ids.items() if pk not in erased}, old - erased
        changes: Changes = defaultdict(dict)
        for pk in self._save_labels(ids) - new:
            changes[pk]["verdicts"] = True
        self._save_marks(ids, old, changes)
        values = Value.objects.filter(message__in=old if self.file.fields else [], pk__gt=last_value or 0)
        for pk, value_id in values.values_list("message", "pk"):
            changes[pk].setdefault("values", []).append(value_id)
        for index in ending_stops & ids.keys():
            changes[ids[index]]["ended_stop"] = True
        if taken_over := old & {*self.repeats.spared.values(), *self.repeats.hidden}:
            ImportedMessage.objects.filter(message__in=taken_over, is_spared=True).delete()
            new |= taken_over & self.repeats.hidden
        links = [(self.upload.pk, pk, pk in new, changes.get(pk)) for pk in sorted(new | changes.keys())]
        insert_rows(ImportedMessage, ["upload_id", "message_id", "is_new", "changes"], links)
        return len(new)

    def _take_over_spared(self, batch: Batch) -> None:
        """Each is from now on known as the mended row."""
        for index in (batch.drafts.keys() - batch.known.keys()) & self.repeats.spared.keys():
            fingerprint = batch.drafts[index].row.fingerprint
            if not Message.objects.filter(fingerprint=fingerprint).exists():
                Message.objects.filter(pk=self.repeats.spared[index]).update(fingerprint=fingerprint)

    def _find_categories(self) -> None:
        """For each batch, since one may have been restricted, merged or removed while we were importing."""
        named = {*self.holders.values(), *self.categories.values()}
        now = Category.objects.in_bulk([each.pk for each in named])
        if named and len(now) == len(named):
            self.categories = {name: now[each.pk] for name, each in self.categories.items()}
            return
        before, user = list(Category.objects.values_list("pk", flat=True)), self.upload.user
        # These come first, so that a label of the same name does not make the category an open one.
        self.holders = {name: own_exports.holding_category(user, name) for name in self.holding_names}
        self.categories = ensure_categories(user, self.file.category_names)
        added = Category.objects.exclude(pk__in=before).values_list("pk", "name")
        self.upload.new_categories |= {str(pk): name for pk, name in added}
        self.while_running.update(new_categories=self.upload.new_categories)

    def _save_labels(self, ids: dict[int, int]) -> set[int]:
        """Gives the messages that got a verdict."""
        file = self.file
        if not (file.category_names or self.holding_names):
            return set()
        self._find_categories()
        judged = set(self.categories.values())
        labels: dict[frozenset[Category], dict[int, set[Category]]] = defaultdict(dict)
        holds = defaultdict(list)
        for index, pk in ids.items():
            own = {self.categories[name] for name in file.labels[index]}
            if own or file.options.fully_coded:
                # A hold that nobody has reviewed is not a "no".
                unread = {self.holders.get(name) or self.categories.get(name) for name in file.holds[index]}
                labels[frozenset(judged - (unread - own))].setdefault(pk, set()).update(own)
            for name, closed in file.holds[index].items() if index not in self.repeats.originals else ():
                holds[name, closed].append(pk)
        given = [import_labels(each, among, self.upload.started_at) for among, each in labels.items()]
        for (name, closed), message_ids in holds.items():
            own_exports.hold(self.holders[name], message_ids, closed=closed)
        return set().union(*given)

    def _save_marks(self, ids: dict[int, int], old: set[int], changes: Changes) -> None:
        """A message that was here keeps the mark, the translation and the language that it has been given."""
        file = self.file
        marks = {pk: file.marks[index] == "1" for index, pk in ids.items() if file.marks[index]}
        rows = {
            pk: at
            for at, pk in ids.items()
            if pk in old and (pk in marks or file.translations[at] or file.languages[at])
        }
        if not (marks or rows):
            return
        # A translation could bring back what was redacted.
        redacted = set(
            Event.objects.filter(kind=Event.Kind.REDACT, message__in=rows).values_list("message", flat=True)
        )
        translations, languages = {}, defaultdict(list)
        for entry in Entry.objects.filter(pk__in=rows).defer("words"):
            index = rows[entry.pk]
            before: dict[str, object] = {}
            if entry.pk in marks and entry.urgent_marked is None:
                before |= {"urgent": entry.urgent, "urgent_marked": None}
            if file.languages[index] and entry.language_source != LanguageSource.GIVEN:
                before |= {"language": entry.language, "language_source": entry.language_source}
                languages[file.languages[index]].append(entry.pk)
            if file.translations[index] and not entry.translation and entry.pk not in redacted:
                before |= {"translation": ""}
                translations[entry.pk] = file.translations[index]
            if before:
                changes[entry.pk]["entry"] = before
        for language, message_ids in languages.items():
            touch(message_ids, language=language, language_source=LanguageSource.GIVEN)
        waiting = [(pk, marks.get(pk), translations.get(pk, "")) for pk in marks | translations]
        insert_rows(WaitingMark, ["message_id", "urgent", "translation"], waiting, skip_conflicts=True)
