from dataclasses import replace

from django import template

from triage.categories.models import Category
from triage.categories.scheme import with_ancestors
from triage.desk.inbox.counts import SidebarItem

register = template.Library()

MOST_UNFOLDED = 30


@register.filter
def unfolded(items: list[SidebarItem], chosen: Category | None) -> list[SidebarItem]:
    """A long tree shows its top level, and the branch of the chosen category."""
    if len(items) <= MOST_UNFOLDED:
        return items
    branch = {each.pk for each in with_ancestors(chosen)} if chosen else set()
    folded = {item.category.parent_id for item in items if item.category and item.depth} - branch
    return [
        replace(item, is_folded=item.category.pk in folded) if item.category else item
        for item in items
        if not (item.category and item.depth and item.category.parent_id in folded)
    ]
