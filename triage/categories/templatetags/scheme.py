from collections.abc import Iterable

from django import template
from django.utils.text import capfirst

from triage.categories.models import Category
from triage.categories.scheme import in_tree_order, with_ancestors

register = template.Library()

INDENT = "\N{EM SPACE}"


@register.filter
def to_choose_from(categories: Iterable[Category], chosen: Category | None = None) -> list[Category]:
    """In tree order. An archived one is left out, unless it is the present choice."""
    return in_tree_order(each for each in categories if not each.archived or each == chosen)


@register.filter
def indent(category: Category) -> str:
    """Browsers do not let CSS indent the options of a list."""
    return INDENT * category.depth


@register.filter
def parents(category: Category) -> str:
    return " › ".join(capfirst(each.name) for each in with_ancestors(category)[:0:-1])
