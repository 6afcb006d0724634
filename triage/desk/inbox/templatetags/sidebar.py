from dataclasses import dataclass

from django import template

from triage.categories.models import Category
from triage.categories.scheme import with_ancestors
from triage.desk.inbox.counts import SidebarItem
from triage.desk.inbox.filters import Lane
from triage.desk.inbox.selection import Selection

register = template.Library()

MOST_UNFOLDED = 30

ICONS = {
    Lane.URGENT: "bolt",
    Lane.SCREEN: "shield-check",
    Lane.MINE: "user",
    Lane.OVERDUE: "clock",
    Lane.UNSURE: "question-mark-circle",
    Lane.ALL: "queue-list",
    Lane.UNSORTED: "inbox-stack",
}


@dataclass(frozen=True)
class LaneLink:
    name: str
    count: int | None
    is_current: bool
    lane: str
    icon: str
    is_unread: bool


@dataclass(frozen=True)
class CategoryLink:
    name: str
    count: int | None
    is_current: bool
    slug: str
    colour: str
    depth: int
    is_restricted: bool
    is_folded: bool


@register.filter
def links(items: list[SidebarItem], selection: Selection) -> list[LaneLink | CategoryLink]:
    """A long tree shows its top level, and the branch of the chosen category."""
    folded = _folded(items, selection.category)
    found: list[LaneLink | CategoryLink] = []
    for item in items:
        name, count = str(item.name), item.to_read
        if (category := item.category) is None:
            is_current, icon = item.lane == selection.filters.lane, ICONS[Lane(item.lane)]
            found.append(LaneLink(name, count, is_current, item.lane, icon, bool(item.unread)))
        elif not (item.depth and category.parent_id in folded):
            looks = category.slug, str(category.colour), item.depth, category.restricted
            found.append(
                CategoryLink(name, count, category == selection.category, *looks, category.pk in folded)
            )
    return found


def _folded(items: list[SidebarItem], chosen: Category | None) -> set[int | None]:
    """The ids of the categories whose children are left out."""
    if len(items) <= MOST_UNFOLDED:
        return set()
    branch = {each.pk for each in with_ancestors(chosen)} if chosen else set()
    return {item.category.parent_id for item in items if item.category and item.depth} - branch
