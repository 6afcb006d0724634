"""Adding, changing, moving, archiving and removing categories."""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache, partial
from itertools import chain, count
from typing import Any

from django.utils.text import slugify
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from ranking.model import MOST_CATEGORIES
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.restrictions import in_steps, restrict_without_sharing, spare_stored_messages
from triage.categories.learning.scores import keyword_matches
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import changing, mark_stale
from triage.categories.models import Category, Cause, Entry
from triage.categories.reading.spelling import spelling_changed
from triage.categories.scheme import (
    check_parents,
    heirs_of,
    members_outside,
    with_ancestors,
    with_descendants,
)
from triage.categories.screen.holds import current_rules, find_holds, hold, stored_entries
from triage.categories.signals import access_changed
from triage.core.errors import ConflictError

LONGEST_NAME = 80
LONGEST_DEFINITION = 2000
RESTRICTED_DUE_HOURS = 4


slugified = lru_cache(maxsize=4 * MOST_CATEGORIES)(partial(slugify, allow_unicode=True))


def slug_of(name: str) -> str:
    slug = slugified(name)
    if not slug or max(len(name), len(slug)) > LONGEST_NAME or not name.isprintable():
        raise InputError(
            _("A category's name needs a letter or digit, and at most %d characters.") % LONGEST_NAME
        )
    return slug


def category_named(name: str) -> Category | None:
    """By its present name, or by that of one that was merged into it. A renaming frees the old name."""
    slug = slug_of(name)
    listed = Category.objects.values_list("pk", "name", "former_slugs")
    found = [pk for pk, own, _former in listed if slugified(own) == slug]
    found += [pk for pk, _own, former in listed if slug in former]
    return Category.objects.filter(pk=found[0]).first() if found else None


def category_for(slug_or_name: str) -> Category | None:
    """For scripts and pages, which may give the slug that a renamed category has kept."""
    return Category.objects.filter(slug=slug_or_name).first() or category_named(slug_or_name)


def _free_slug(name: str) -> str:
    listed = Category.objects.values_list("slug", "former_slugs")
    taken, slug = {each for own, former in listed for each in (own, *former)}, slug_of(name)
    numbered = (f"{slug[: LONGEST_NAME - 5]}-{number}" for number in count(2))
    return next(each for each in chain([slug], numbered) if each not in taken)


def is_former_name(category: Category, name: str) -> bool:
    return slug_of(name) in category.former_slugs and slug_of(name) != slug_of(category.name)


def require_free_name(name: str, category: Category | None = None) -> None:
    found = category_named(name)
    if found and found != category:
        if is_former_name(found, name):
            raise InputError(_("“%(name)s” was merged into “%(other)s”.") % {"name": name, "other": found})
        if found.archived:
            raise InputError(_("“%s” is archived. Restore it first.") % found.name)
        raise InputError(_("There is already a category named “%s”.") % name)


def find_categories(names: Collection[str]) -> list[Category]:
    """For giving access, so those whose clearance follows theirs come with them."""
    found = set()
    for name in names:
        if (category := category_for(name.strip())) is None:
            raise InputError(_("There is no category named “%s”.") % name)
        found.add(category)
    return list(found | heirs_of(found))


def read_again(category: Category) -> None:
    """Call it under the lock, since a colleague may have changed the category after it was looked up."""
    try:
        category.refresh_from_db()
    except Category.DoesNotExist:
        raise ConflictError(_("“%s” has just been merged or removed.") % category.name) from None
    vars(category).pop("linked_children", None)


def ensure_category(user: User | None, name: str, *, restricted: bool = False) -> Category:
    """Find or add it. Asking for a restricted one restricts an open one; never the other way round."""
    with changing():
        if not (category := category_named(name)):
            if not restricted:
                _refuse_old_secret_name(name)
            category = add_category(user, name)
    if restricted and not category.restricted and is_former_name(category, name):
        require_free_name(name)
    if restricted:
        make_restricted(user, category)
    return category


def _refuse_old_secret_name(name: str) -> None:
    """An older file still has the old name, and its reports must not land in an open category."""
    if renamed := Category.objects.filter(slug=slug_of(name), restricted=True).first():
        raise InputError(
            _("The restricted category “%(name)s” is now called “%(other)s”. Use that name in the file.")
            % {"name": name, "other": renamed}
        )


def add_category(user: User | None, name: str, parent: Category | None = None, **fields: Any) -> Category:
    """Under a restricted parent it is restricted too."""
    name = " ".join(name.split())
    with changing():
        require_free_name(name)
        if Category.objects.count() >= MOST_CATEGORIES:
            raise InputError(_("There can be at most %d categories.") % MOST_CATEGORIES)
        if parent:
            read_again(parent)
        category = Category.objects.create(name=name, slug=_free_slug(name), parent=parent, **fields)
        audit(user, "category added", name)
        mark_stale([category.pk])
        if parent:
            check_parents({category: parent})
            _pass_restriction_down(user)
            read_again(category)
    return category


def make_restricted(user: User | None, category: Category) -> None:
    """Hides what it and those below it match or have accepted, before returning."""
    mark_restricted(user, category)
    hide_messages(with_descendants(category))


def mark_restricted(user: User | None, category: Category) -> None:
    """Those who worked it are not cleared by that. Call `hide_messages` once this has committed."""
    with changing():
        read_again(category)
        if not category.restricted:
            _restrict(user, category, [])
            _pass_restriction_down(user)


def _pass_restriction_down(user: User | None) -> None:
    """An open category under a restricted one becomes restricted, with the same people cleared."""
    below = Category.objects.filter(restricted=False, parent__restricted=True).select_related("parent")
    while children := list(below.all()):
        for child in children:
            child.inherits_clearance = True
            spare_stored_messages(child)
            _restrict(user, child, list(User.objects.filter(categories=child.parent_id)))


def _restrict(user: User | None, category: Category, cleared: list[User]) -> None:
    category.restricted, category.due_hours = True, min(category.due_hours, RESTRICTED_DUE_HOURS)
    category.save(update_fields=["restricted", "due_hours", "inherits_clearance"])
    former_members = set(category.members.all()) - set(cleared)
    category.members.set(cleared)
    for member in former_members:
        access_changed.send(Category, user=member, gained=[])
    names = ", ".join(sorted(person.username for person in cleared))
    audit(user, "category restricted", f"{category.name}: {names}" if names else category.name)
    mark_stale([category.pk])
    spelling_changed()  # A batch that is being read by the old rules is read again.


def hide_messages(categories: Iterable[Category]) -> None:
    """Holds what the restricted ones among these match or have accepted. It can run twice."""
    for category in Category.objects.filter(pk__in=[each.pk for each in categories], restricted=True):
        matrix, rules = current_matrix(), current_rules(with_screen=False, only=category)
        is_free, is_accepted = ~matrix.held.has(category.pk), matrix.accepted.has(category.pk)
        for message_ids in in_steps(matrix.message_id[is_free & is_accepted].tolist()):
            restrict_without_sharing(category, message_ids, Cause.PERSON)
        is_free &= ~is_accepted & ~matrix.rejected.has(category.pk)
        is_match = keyword_matches(matrix, rules.keywords[category])
        for message_ids in in_steps(matrix.message_id[is_free & is_match].tolist()):
            found = find_holds(rules, stored_entries(message_ids))
            sure = [each.message_id for each in found if each.cause == Cause.KEYWORD]
            restrict_without_sharing(category, sure, Cause.KEYWORD)
            hold([each for each in found if each.cause != Cause.KEYWORD])


def set_parents(user: User | None, parents: Mapping[Category, Category | None]) -> None:
    """What is restricted stays so, for the same people. Call `hide_messages` once this has committed."""
    with changing():
        moves = {each: parent for each, parent in parents.items() if each.parent != parent}
        check_parents(moves)
        for category, parent in moves.items():
            category.parent = parent
            # To follow a parent that has other staff would clear them here.
            category.inherits_clearance &= bool(
                parent and parent.restricted and not members_outside(parent, category)
            )
            category.save(update_fields=["parent", "inherits_clearance"])
            audit(user, "category moved", f"{category.name}: {parent.name if parent else '-'}")
        _pass_restriction_down(user)


def archived_with(category: Category) -> list[Category]:
    return [each for each in with_descendants(category) if not each.archived]


def restored_with(category: Category, *, with_children: bool) -> list[Category]:
    """A category in use cannot be under an archived one."""
    below = with_descendants(category)[1:] if with_children else []
    return [each for each in (*reversed(with_ancestors(category)), *below) if each.archived]


def set_archived(user: User, categories: Collection[Category], *, archived: bool) -> None:
    """Nothing else changes. A restricted category goes on hiding what it matches."""
    with changing():
        Category.objects.filter(pk__in=[each.pk for each in categories]).update(archived=archived)
        for category in categories:
            if archived:
                audit(user, "category archived", category.name)
            else:
                audit(user, "category restored", category.name)
                mark_stale([category.pk])


def remove_category(user: User | None, category: Category) -> None:
    """Its verdicts go with it; its messages stay. It must hold none of them, and have no children."""
    with changing() as revision:
        Entry.objects.filter(pk__in=category.verdicts.values("message")).update(revision=revision)
        category.restrictions.filter(released=True).delete()
        category.delete()
        spelling_changed()
        audit(user, "category removed", category.name)


def change_category(user: User | None, category: Category, **fields: Any) -> None:
    """Sets its name, definition, kind or due hours. The slug stays, since links and scripts use it."""
    with changing():
        read_again(category)
        if "name" in fields:
            require_free_name(fields["name"], category)
        for field, value in fields.items():
            setattr(category, field, value)
        category.save(update_fields=list(fields))
        detail = f"named {category.name}, due in {category.due_hours} h, kind {category.kind}"
        audit(user, "settings changed", f"{category.slug}: {detail}")
