"""The collaboration graph, as a band: how much each line builds on each line before it."""

import numpy as np

from lexicons.cues import ARGUMENT_CUES
from ranking.discussions.bands import DISTANCE, REACH, earlier
from ranking.discussions.evidence import ParsedChat

CHAIN_DECAY = 0.5
CONCEPT_WEIGHT = 0.25
NAME_WEIGHT = 0.1
CUE_BONUS = {"agreement": 0.1, **dict.fromkeys(ARGUMENT_CUES, 0.1), "concession": 0.25}
OFF_TOPIC_WEIGHT = 0.25
TOPIC_REACH = 2  # A line this near to a keyword is on topic too: "yes, two of them" repeats no keyword.
LONG_PAUSE = 120  # In units of `ParsedChat.clock`. Lines this far apart get half the weight.


def chained(replies: np.ndarray) -> np.ndarray:
    """A reply also builds on its parent's parent and so on, less at each step."""
    band = replies.copy()
    band[0] = 0
    for step in range(2, min(REACH + 1, band.shape[1])):
        for first in range(1, step):
            band[step, first:] += CHAIN_DECAY * replies[first, first:] * band[step - first, :-first]
    return band


def by_distance(band: np.ndarray) -> np.ndarray:
    return band / np.maximum(DISTANCE, 1)


def with_cues(band: np.ndarray, chat: ParsedChat) -> np.ndarray:
    """Argument cues strengthen a line's edges. A line that only greets has no edges."""
    bonus = sum(np.float32(weight) * chat.cues[kind] for kind, weight in CUE_BONUS.items())
    return band * (1 + bonus) * ~(chat.only_greets | earlier(chat.only_greets))


def connections(chat: ParsedChat, replies: np.ndarray) -> np.ndarray:
    """Replies, shared concepts, names and cues together, whoever wrote the lines."""
    # The logarithm keeps a notice that is pasted twice from outweighing a conversation.
    hints = CONCEPT_WEIGHT * np.log1p(chat.shared) + np.float32(NAME_WEIGHT) * chat.names_earlier_speaker()
    return with_cues(chained(replies) + by_distance(hints), chat)


def collaboration(chat: ParsedChat, replies: np.ndarray, has_keyword: np.ndarray | None = None) -> np.ndarray:
    """Connections between different people, close in time and on topic."""
    band = connections(chat, replies) * ~chat.same_speaker() / (1 + chat.waited() / LONG_PAUSE)
    if has_keyword is not None:
        near = earlier(has_keyword)[: TOPIC_REACH + 1].any(axis=0)
        weight = np.where(near, 1, OFF_TOPIC_WEIGHT).astype(np.float32)
        band *= (weight + earlier(weight)) / 2
    return band
