"""Importing a file of keywords. It removes none, and what the file does not say of a listed one stays."""

from dataclasses import dataclass, field, replace

import numpy as np
from django.utils.translation import gettext as _

from ingest.tables.kinds import KeywordFile
from ingest.tables.preview import Preview, listed
from ingest.tables.values import quoted
from lexicons.errors import InputError
from lexicons.keywords import Keyword
from triage.accounts.models import User
from triage.categories.access.visibility import unrestricted_rows, visible_rows
from triage.categories.catalogue import category_named, slug_of
from triage.categories.keywords import MOST_KEYWORDS, folded
from triage.categories.learning.scores import keyword_matches
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Category
from triage.setup.files.labelling import check_room, missing_categories
from triage.setup.workbench import lists


@dataclass
class ListChange:
    name: str
    category: Category | None
    before: dict[str, Keyword]  # by their folded texts
    saved: dict[str, Keyword] = field(default_factory=dict)


@dataclass
class Report:
    added: int
    changed: int
    hidden: int
    categories: list[Category]  # After a preview, only those that exist.
    preview: Preview


def import_keywords(user: User | None, file: KeywordFile, *, dry_run: bool = False) -> Report:
    check_room(file.lists)  # before each name is looked up
    lists.require_editable(user, file.lists)
    preview, new_names = Preview.of(file.table, dry_run=dry_run), missing_categories(file.lists)
    changes = _changes(file, preview)
    saved = [(each.before.get(key), keyword) for each in changes for key, keyword in each.saved.items()]
    added = sum(before is None for before, _after in saved)
    changed = sum(before not in (None, after) for before, after in saved)
    preview.counts = [(_("Keywords added or changed"), added + changed), (_("Categories"), len(changes))]
    if changed:
        preview.notes.append(
            _("Listed keywords that get another strength, language or spelling: %d.") % changed
        )
    if new_names:
        preview.notes.append(_("New categories: %s.") % listed(new_names))
    hidden = _count_hidden(user, changes, preview)
    if dry_run:
        categories = [each.category for each in changes if each.category]
    else:
        categories = lists.add_lists(user, {each.name: list(each.saved.values()) for each in changes})
    return Report(added, changed, hidden, categories, preview)


def _changes(file: KeywordFile, preview: Preview) -> list[ListChange]:
    changes: dict[str, ListChange] = {}
    for name, keywords in file.lists.items():
        category = category_named(name)
        if category and category.name.casefold() != name.casefold():
            facts = {"label": quoted(name), "name": quoted(category.name)}
            preview.notes.append(_("The label %(label)s goes to %(name)s.") % facts)
        before = {folded(each.text): each for each in category.patterns()} if category else {}
        change = changes.setdefault(
            category.slug if category else slug_of(name), ListChange(name, category, before)
        )
        for keyword in keywords:
            key = folded(keyword.text)
            if known := change.saved.get(key) or before.get(key):
                strength = known.strength if (name, keyword) in file.without_strength else keyword.strength
                language = keyword.language or known.language
                keyword = replace(keyword, strength=strength, language=language, without=known.without)
            change.saved[key] = keyword
        if len(before | change.saved) > MOST_KEYWORDS:
            raise InputError(_("A category can have at most %d keywords.") % MOST_KEYWORDS)
    return list(changes.values())


def _count_hidden(user: User | None, changes: list[ListChange], preview: Preview) -> int:
    """Only messages that are open to all now are counted, so the figure tells of no restricted one."""
    restricting = [
        each
        for each in changes
        if each.category and each.category.restricted and each.before | each.saved != each.before
    ]
    if not restricting:
        return 0
    matrix = current_matrix()
    is_open = unrestricted_rows(matrix) & (visible_rows(user, matrix) if user else True)
    hidden = np.zeros(len(matrix), bool)
    for each in restricting:
        before, after = ([*keywords.values()] for keywords in (each.before, each.before | each.saved))
        rows = is_open & keyword_matches(matrix, after) & ~keyword_matches(matrix, before)
        facts = {"name": quoted(str(each.category)), "number": np.count_nonzero(rows)}
        preview.notes.append(
            _("%(name)s is restricted. Messages that its new keywords hide: %(number)d.") % facts
        )
        hidden |= rows
    return int(np.count_nonzero(hidden))
