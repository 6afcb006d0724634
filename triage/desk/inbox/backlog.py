"""Closing old messages that nobody will read."""

import numpy as np

from triage.accounts.audit import audit
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import changing
from triage.categories.models import Entry, State
from triage.desk.inbox.selection import Selection

STEP = 2000


def closable_rows(selection: Selection) -> np.ndarray:
    """Leaves out what is urgent, restricted, accepted or marked unsure, since someone must read those."""
    matrix = selection.matrix
    is_owed = matrix.urgent | matrix.held.any() | matrix.accepted.any() | matrix.unsure.any()
    return selection.mask & (matrix.state == State.OPEN.value) & ~is_owed


def close_backlog(selection: Selection) -> int:
    """Marks them "not reviewed", in every queue. That teaches no model and resolves nothing."""
    message_ids = selection.matrix.message_id[closable_rows(selection)].tolist()
    closed = 0
    for start in range(0, len(message_ids), STEP):
        with changing() as revision:
            entries = Entry.objects.filter(
                pk__in=message_ids[start : start + STEP], state=State.OPEN, urgent=False
            )
            closed += entries.update(state=State.NOT_REVIEWED, revision=revision)
        current_matrix()  # Step by step, or the next page would have to catch up with them all.
    audit(selection.user, "backlog closed", f"{closed} messages, up to {selection.filters.until}")
    return closed
