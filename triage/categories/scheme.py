"""The tree of categories. It is read from the one list of categories that a request already has."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from typing import TypeVar

from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.models import Category

MOST_LEVELS = 3

Listed = TypeVar("Listed", bound=Category)


def linked(categories: Iterable[Listed]) -> list[Listed]:
    """Takes all the categories, and lets each find its parent and children with no query."""
    by_id = {category.pk: category for category in categories}
    for category in by_id.values():
        category.linked_children = []
    for category in by_id.values():
        if category.parent_id:
            category.parent = by_id[category.parent_id]
            category.parent.linked_children.append(category)
    return list(by_id.values())


def with_descendants(category: Category) -> list[Category]:
    """The category and all below it, in tree order, archived ones too. A yes in any of them counts for it.

    It makes no query for a category that came from `memberships`, and one for any other.
    """
    if hasattr(category, "linked_children"):
        below = category.linked_children
    else:
        below = [each for each in linked(Category.objects.all()) if each.parent_id == category.pk]
    return [category, *(each for child in below for each in with_descendants(child))]


def with_ancestors(category: Category) -> list[Category]:
    """The category, its parent, and so on to the top."""
    return [category, *(with_ancestors(category.parent) if category.parent else [])]


def in_tree_order(categories: Iterable[Category]) -> list[Category]:
    """Copies, each before its children and with a `depth`. One whose parent is not given has depth 0."""
    given = {category.pk: copy(category) for category in categories}
    children = defaultdict(list)
    for category in given.values():
        children[category.parent_id if category.parent_id in given else None].append(category)

    def walk(parent_id: int | None, depth: int) -> Iterator[Category]:
        for category in children[parent_id]:
            category.depth = depth
            yield category
            yield from walk(category.pk, depth + 1)

    return list(walk(None, 0))


def heirs_of(categories: Collection[Category]) -> set[Category]:
    """Those below these categories whose clearance follows theirs."""
    ids = {category.pk for category in categories if category.restricted}
    inheriting = list(Category.objects.filter(inherits_clearance=True)) if ids else []
    for _level in range(MOST_LEVELS - 1):
        ids |= {each.pk for each in inheriting if each.parent_id in ids}
    return {each for each in inheriting if each.parent_id in ids}


def members_outside(category: Category, other: Category) -> list[User]:
    """The members of one category who are not members of the other."""
    return list(category.members.exclude(pk__in=other.members.all()).order_by("username"))


def check_parents(parents: Mapping[Category, Category | None]) -> None:
    """Refuses to give these categories these parents if that makes a cycle, or too many levels."""
    parent_of = {each: each.parent for each in linked(Category.objects.all())} | dict(parents)
    for category in parent_of:
        line = [category]
        while (parent := parent_of[line[-1]]) and parent not in line:
            line.append(parent)
        if parent:
            raise InputError(_("“%s” cannot be under itself.") % parent.name)
        if len(line) > MOST_LEVELS:
            raise InputError(
                _("There can be at most three levels, and this would make more: %s.")
                % " › ".join(each.name for each in reversed(line))
            )
    for category, parent in parents.items():
        if parent and parent.archived and not category.archived:
            raise InputError(_("“%s” is archived. Restore it first.") % parent.name)


def with_ancestor_ids(category_ids: Mapping[int, Collection[int]]) -> dict[int, set[int]]:
    """Each set of ids, with those above them. What is set up for a parent applies below it too."""
    lines = {each.pk: with_ancestors(each) for each in linked(Category.objects.only("parent"))}
    return {key: {each.pk for pk in ids for each in lines.get(pk, ())} for key, ids in category_ids.items()}
