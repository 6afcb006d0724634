"""Importing a coding scheme, from a file or from the starter one. An import adds, and takes nothing away."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from ingest.tables.kinds import Code, read_scheme
from ingest.tables.preview import Preview
from ingest.tables.reader import Source, Table
from lexicons.errors import InputError
from lexicons.keywords import Keyword
from lexicons.starters import FEEDBACK_PARENT, STARTER_LANGUAGES, feedback_types
from triage.accounts.models import User, staff_who
from triage.categories import catalogue
from triage.categories.keywords import MOST_KEYWORDS, edit_keywords, folded
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category
from triage.categories.scheme import in_tree_order
from triage.core.abilities import Can
from triage.governance.team.serializers import require_cleared
from triage.governance.team.staff import clear_for
from triage.setup.files.labelling import check_room
from triage.setup.workbench.lists import editable_categories, refusal
from triage.setup.workbench.restructuring import require_readers


@dataclass
class Report:
    added: int = 0
    changed: int = 0
    keywords: int = 0
    restricted: list[str] = field(default_factory=list)  # the names of those that it restricted
    unattended: list[str] = field(default_factory=list)  # those of them that nobody is cleared for
    preview: Preview = field(default_factory=Preview)

    def describe(self) -> None:
        counts = _("New categories"), _("Changed"), _("New keywords")
        self.preview.counts = list(zip(counts, (self.added, self.changed, self.keywords), strict=True))
        if self.restricted:
            self.preview.notes.append(_("Newly restricted, for good: %s.") % ", ".join(self.restricted))
        if self.unattended:
            names = ", ".join(self.unattended)
            self.preview.notes.append(_("Nobody is cleared for %s. Clear someone on the Team page.") % names)


def import_scheme_file(
    user: User | None, source: Source, chosen: Mapping[str, str] | None = None, **options: Any
) -> Report:
    table, codes = read_scheme(source, chosen)
    check_room([code.name for code in codes])
    return import_scheme(user, codes, table=table, **options)


def import_scheme(
    user: User | None,
    codes: Sequence[Code],
    cleared: Collection[User] = (),
    *,
    needs_cleared: bool = False,
    dry_run: bool = False,
    table: Table | None = None,
) -> Report:
    """All or nothing. An empty cell changes nothing, and a keyword that is listed stays as it is."""
    with changing():
        before = {each.pk: each for each in Category.objects.all()}
        editable = set(editable_categories(user)) if user else set()
        categories = _save_tree(user, codes)
        keywords = _new_keywords(codes, categories)
        after = list(Category.objects.all())
        added = [each for each in after if each.pk not in before]
        changed = [each for each in after if each.pk in before and _state(each) != _state(before[each.pk])]
        hiding = [
            each
            for each in after
            if each.restricted and not (each.pk in before and before[each.pk].restricted)
        ]
        if user and not user.can(Can.ADMINISTER):
            touched = {*changed, *keywords, *(each.parent for each in added + changed if each.parent)}
            is_theirs = touched - set(added) <= editable and not (added and user.is_limited)
            if cleared or not is_theirs or any(each.restricted for each in added + changed):
                raise refusal()
        if user:
            clear_for(user, cleared, [each for each in hiding if not each.inherits_clearance])
        unattended = [
            each.name for each in hiding if not staff_who(Can.DECIDE).filter(categories=each).exists()
        ]
        if unattended and needs_cleared and not dry_run:
            require_cleared(list(cleared))
            require_readers(next(each for each in hiding if each.name in unattended))
        report = Report(
            len(added),
            len(changed),
            sum(map(len, keywords.values())),
            [*map(str, hiding)],
            unattended,
            Preview.of(table, dry_run=dry_run) if table else Preview(),
        )
        report.describe()
        if dry_run:
            transaction.set_rollback(True)
            return report
    # Those that were restricted before are looked at too, in case an earlier try was cut short here.
    catalogue.hide_messages({*hiding, *categories.values()})
    for category, new in keywords.items():
        catalogue.read_again(category)
        edit_keywords(user, category, new)
    return report


def _state(category: Category) -> tuple[object, ...]:
    return category.parent_id, category.definition, category.kind, category.restricted


def _save_tree(user: User | None, codes: Sequence[Code]) -> dict[str, Category]:
    """Gives each code's category, by the code's name."""
    categories: dict[str, Category] = {}
    own: dict[Category, Code] = {}
    for code in codes:
        with code.blamed():
            if len(code.definition) > catalogue.LONGEST_DEFINITION:
                raise InputError(
                    _("A definition can have at most %d characters.") % catalogue.LONGEST_DEFINITION
                )
            fields = {name: value for name in ("definition", "kind") if (value := getattr(code, name))}
            category = catalogue.category_named(code.name) or catalogue.add_category(
                user, code.name, **fields
            )
            categories[code.name] = category
            # The row of a category that has since been merged must not rewrite the one that it joined.
            if catalogue.is_former_name(category, code.name):
                if code.restricted and not category.restricted:
                    catalogue.require_free_name(code.name)
            elif own.setdefault(category, code) is not code:
                raise InputError(_("There is already a category named “%s”.") % own[category].name)
            elif any(getattr(category, name) != value for name, value in fields.items()):
                catalogue.change_category(user, category, **fields)
    parents: dict[Category, Category | None] = {}
    for category, code in own.items():
        if code.parent:
            with code.blamed():
                if not (parent := catalogue.category_named(code.parent)):
                    raise InputError(
                        _("There is no category named “%s”. Add it first, or give it a row.") % code.parent
                    )
                if not (parent == category and catalogue.is_former_name(parent, code.parent)):
                    parents[category] = parent
    catalogue.set_parents(user, parents)
    # Parents come first, so that a child which is marked too still follows its parent's clearance.
    for category in in_tree_order(Category.objects.all()):
        if category in own and own[category].restricted:
            catalogue.mark_restricted(user, category)
    return categories


def _new_keywords(codes: Sequence[Code], categories: dict[str, Category]) -> dict[Category, list[Keyword]]:
    found: dict[Category, dict[str, Keyword]] = {}
    for code in (each for each in codes if each.keywords):
        category = categories[code.name]
        listed = set(category.keywords.values_list("folded", flat=True))
        new = found.setdefault(category, {})
        new |= {folded(each.text): each for each in code.keywords if folded(each.text) not in listed}
        if len(listed) + len(new) > MOST_KEYWORDS:
            with code.blamed():
                raise InputError(_("A category can have at most %d keywords.") % MOST_KEYWORDS)
    return {category: list(new.values()) for category, new in found.items() if new}


def add_feedback_types(user: User, languages: Collection[str]) -> Report:
    """A category that exists keeps its kind, and its definition and parent if it has them."""
    language = next(each for each in (get_language(), *STARTER_LANGUAGES) if each and each in languages)
    codes = []
    for each in feedback_types():
        found = catalogue.category_named(each.name)
        is_placed = each.name == FEEDBACK_PARENT or (found and found.parent_id)
        codes.append(
            Code(
                each.name,
                parent="" if is_placed else FEEDBACK_PARENT,
                definition="" if found and found.definition else each.definitions[language],
                kind="" if found else each.kind,
                keywords=each.words.keywords_in(sorted(languages)),
            )
        )
    return import_scheme(user, codes, needs_cleared=True)
