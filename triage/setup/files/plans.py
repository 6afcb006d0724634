"""Says what a file of messages would do, before anything is stored."""

from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from typing import TypedDict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ingest.tables.preview import Preview, listed
from ingest.tables.values import quoted
from triage.categories.catalogue import category_named
from triage.categories.models import Category
from triage.setup.files import own_exports
from triage.setup.files.importing import MessageFile
from triage.setup.files.labelling import missing_categories

MOST_LABELS = 100
NEAR = 0.75  # `Food` is as near to `Flood` as `Watr` is to `Water`, so a near name is only suggested.
COUNT_LABELS = {
    "new": gettext_lazy("New messages"),
    "added": gettext_lazy("Messages imported"),
    "already_here": gettext_lazy("Already here"),
    "without_text": gettext_lazy("Without text"),
    "outgoing": gettext_lazy("Outgoing, left out"),
    "undated": gettext_lazy("Without a date"),
    "rejected": gettext_lazy("Rejected rows"),
    "unread_values": gettext_lazy("Values of fields that could not be read"),
}


class Label(TypedDict):
    label: str
    rows: int
    category: str  # The name that it is imported under, or "" if it is left out.
    is_new: bool
    suggestion: str  # A near name, for one that is new.


def labelled_counts(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    """The count of messages is given even if it is 0."""
    shown = [
        name for name in COUNT_LABELS if counts.get(name) or (name in counts and name in ("new", "added"))
    ]
    return [(str(COUNT_LABELS[name]), counts[name]) for name in shown]


def labels_of(file: MessageFile) -> list[Label]:
    """The commonest first."""
    spellings: dict[str, str] = {}
    written = (label for index in file.indexes for label in file.written_labels[index])
    rows = Counter(spellings.setdefault(label.casefold(), label) for label in written)
    chosen = {label.casefold(): name for label, name in file.options.labels.items()}
    names = {
        name.casefold(): name
        for name in Category.objects.filter(archived=False).values_list("name", flat=True)
    }
    labels = []
    for label, count in rows.most_common(MOST_LABELS):
        name = chosen.get(label.casefold(), label)
        found = category_named(name) if name else None
        is_new = bool(name) and not found
        near = get_close_matches(name.casefold(), names.keys() - {name.casefold()}, 1, NEAR) if is_new else []
        suggestion = names[near[0]] if near else ""
        labels.append(
            Label(
                label=label,
                rows=count,
                category=found.name if found else name,
                is_new=is_new,
                suggestion=suggestion,
            )
        )
        if is_new:  # A rarer label may be a misspelling of this one.
            names[name.casefold()] = name
    return labels


def describe(file: MessageFile, *, dry_run: bool) -> Preview:
    """All but the counts, of which some are known only at the end."""
    table = file.table
    uses = {table.headings[name]: str(field) for field, name in file.fields.items()}
    if holds := own_exports.name_of(table, "restricted_in"):
        uses[table.headings[holds]] = "restricted_in"
    preview = Preview.of(table, uses, dry_run=dry_run)
    preview.notes += [*_notes_on_labels(file), *_notes_on_rows(file), *_notes_on_fields(file)]
    return preview


def new_categories(file: MessageFile) -> list[str]:
    holders = [
        own_exports.holder_name(name) for name in {name for at in file.indexes for name in file.holds[at]}
    ]
    return missing_categories([*sorted(holders), *file.category_names])


def _notes_on_labels(file: MessageFile) -> list[str]:
    notes = [_("New categories: %s.") % listed(names)] if (names := new_categories(file)) else []
    for each in labels_of(file):
        facts = {"label": quoted(each["label"]), "name": quoted(each["suggestion"] or each["category"])}
        if each["suggestion"]:
            notes.append(
                _("The label %(label)s is close to %(name)s. If they are the same, choose that.") % facts
            )
        elif each["category"] and each["category"].casefold() != each["label"].casefold():
            notes.append(_("The label %(label)s goes to %(name)s.") % facts)
    if file.category_names and (empty := sum(not file.labels[index] for index in file.indexes)):
        if file.options.fully_coded:
            notes.append(
                _("Rows without a label, which get a no in each of the file's categories: %d.") % empty
            )
        else:
            notes.append(_("Rows without a label, which wait to be read: %d.") % empty)
    return notes


def _notes_on_rows(file: MessageFile) -> list[str]:
    written = file.table.column("language")
    counts = {
        _("Rows without a date, which are dated today and make no trend: %d."): file.counts["undated"],
        _("Rows that ask to stop, which no undo takes back: %d."): sum(file.requests.values()),
        _("Rows whose language cannot be read, and is left out: %d."): sum(
            bool(written[index]) and not file.languages[index] for index in file.indexes
        ),
    }
    return [note % count for note, count in counts.items() if count]


def _notes_on_fields(file: MessageFile) -> list[str]:
    note = _("Cells of the column %(heading)s that cannot be read, and are left out: %(count)d.")
    return [
        note % {"heading": quoted(file.table.headings[file.fields[field]]), "count": count}
        for field, count in file.unread_values.items()
        if count
    ]
