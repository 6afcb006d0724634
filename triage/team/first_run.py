"""What the first run shows of an admin's progress."""

from typing import Any

from lexicons.screening import KINDS
from triage.accounts.models import User
from triage.categories.access import visible_messages, worked_categories
from triage.categories.queues import wanted_rows
from triage.inbox.filters import Filters
from triage.inbox.selection import Selection

SUGGESTED_STARTERS = {
    "Health",
    "Water",
    "Food",
    "Shelter",
    "Education",
    "Emergency",
    *KINDS.values(),
}
QUEUES_SHOWN = 3


def ranked_so_far(user: User) -> dict[str, Any]:
    """The best message of the first few queues that want one."""
    heads = []
    for category in worked_categories(user).filter(restricted=False):
        queue = Selection(user, Filters(category=category.slug))
        if queue.ranker and (queue.mask & wanted_rows(queue.matrix, queue.ranker)).any():
            heads += [(category, found.message) for found in queue.page(1)[0]]
        if len(heads) == QUEUES_SHOWN:
            break
    return {"heads": heads, "has_messages": visible_messages(user).exists()}
