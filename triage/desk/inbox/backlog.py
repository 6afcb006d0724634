"""Closing old messages that nobody will read."""

import numpy as np

from triage.accounts.audit import audit
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import close
from triage.categories.models import Ledger, State
from triage.desk.inbox.selection import Selection

STEP = 10_000  # Other writers wait while one step is written.


def close_backlog(selection: Selection) -> int:
    """Marks them "not reviewed", in every queue. That teaches no model and resolves nothing."""
    rows = np.flatnonzero(selection.mask)
    message_ids = np.sort(selection.matrix.message_id[rows[_is_closable(selection.matrix, rows)]])
    closed = 0
    try:
        for start in range(0, len(message_ids), STEP):
            # Since they were chosen, one may have been accepted, restricted or marked urgent.
            seen, matrix = Ledger.load().revision, current_matrix()
            rows = matrix.known_rows(message_ids[start : start + STEP])
            closed += close(matrix, rows[_is_closable(matrix, rows)], seen)
    finally:
        audit(selection.user, "backlog closed", f"{closed} messages, up to {selection.filters.until}")
    return closed


def _is_closable(matrix: Matrix, rows: Rows) -> Mask:
    """Leaves out what is urgent, restricted, accepted or marked unsure, since someone must read those."""
    is_owed = matrix.urgent[rows] | (matrix.held[rows] | matrix.accepted[rows] | matrix.unsure[rows]).any()
    return (matrix.state[rows] == State.OPEN.value) & ~is_owed
