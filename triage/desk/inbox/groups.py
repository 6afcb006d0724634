"""Groups similar messages, so that a common question gets one answer or becomes a category."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ingest.models import Message
from triage.categories.matrix.vocabulary import texts_of
from triage.desk.inbox.filters import MOST_IDS
from triage.desk.inbox.selection import Selection

NEWEST_MESSAGES = 2000
LIKENESS = 0.42
SMALLEST_GROUP = 3
MOST_GROUPS = 30
EXAMPLES = 3
LABEL_WORDS = 4


@dataclass(frozen=True)
class Group:
    words: list[str]
    ids: list[int]
    examples: list[Message]


def similar_groups(selection: Selection) -> list[Group]:
    """Largest first. The message with most neighbours forms a group with them, and so on with the rest."""
    matrix, rows = selection.matrix, np.flatnonzero(selection.mask)[-NEWEST_MESSAGES:]
    if len(rows) < SMALLEST_GROUP:
        return []
    bag = matrix.bag(rows)
    word_ids = np.unique(bag.indices)
    bag = bag[:, word_ids]
    frequency = bag.getnnz(axis=0)
    # A word that one message has alone cannot make it like another, and would only hide what it shares.
    weighted = bag @ sparse.diags(
        np.where(frequency > 1, np.log1p(len(rows) / (frequency + 1)), 0.5), dtype=np.float32
    )
    unit = (
        sparse.diags(1 / np.maximum(np.sqrt(weighted.power(2).sum(axis=1).A1), 1e-9), dtype=np.float32)
        @ weighted
    )
    # Common words make nearly every similarity non-zero, so each block is a dense array.
    blocks = (unit @ unit[at : at + 250].T.toarray() >= LIKENESS for at in range(0, len(rows), 250))
    neighbours = sparse.vstack([sparse.csr_matrix(block.T) for block in blocks], "csr")
    is_free = np.ones(len(rows), np.int32)
    groups: list[Group] = []
    while len(groups) < MOST_GROUPS:
        sizes = (neighbours @ is_free) * is_free
        if sizes.max() < SMALLEST_GROUP:
            break
        members = neighbours[sizes.argmax()].indices
        members = members[is_free[members] == 1][:MOST_IDS]
        is_free[members] = 0
        centre = np.asarray(unit[members].sum(axis=0)).ravel()
        typical = members[np.argsort(-(unit[members] @ centre).round(5), kind="stable")[:EXAMPLES]]
        shared = np.flatnonzero(2 * bag[members].getnnz(axis=0) > len(members))
        words = texts_of(word_ids[shared[np.argsort(-centre[shared].round(5), kind="stable")[:LABEL_WORDS]]])
        examples = [found.message for found in selection.fetch(rows[typical])]
        groups.append(Group(words, matrix.message_id[rows[members]].tolist(), examples))
    return groups
