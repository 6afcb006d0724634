"""The waiting messages whose verdicts would help a category's model most."""

import numpy as np

from ingest.models import Message
from ranking.teaching import most_helpful
from triage.accounts.models import User
from triage.desk.inbox.filters import Filters
from triage.desk.inbox.selection import Selection


def lessons_for(user: User, slug: str, count: int) -> list[Message]:
    selection = Selection(user, Filters(category=slug))
    matrix, ranker = selection.matrix, selection.ranker
    assert ranker
    candidates = np.flatnonzero(selection.mask)
    rows = most_helpful(ranker.scores(matrix), candidates, matrix.bag, count)
    return [found.message for found in selection.fetch(rows)]
