"""The tree of categories. It is read from the one list of categories that a request already has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy

from triage.categories.models import Category

MOST_LEVELS = 3


def linked(categories: Iterable[Category]) -> list[Category]:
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
