"""Which line each line replies to: as given, or else by a conditional logit over the lines before it."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ranking.discussions.bands import DISTANCE, REACH, empty_band
from ranking.discussions.evidence import NOBODY, ParsedChat
from ranking.discussions.features import reply_features, start_features
from ranking.discussions.utterances import Utterance

WEIGHTS_FILE = Path(__file__).with_name("link_weights.json")
USUAL_NAMING = 0.2  # If this share of lines names someone, the lack of a name is informative too.


class Link(NamedTuple):
    """Positions in the chat. A line that starts a thread is its own parent."""

    line: int
    parent: int
    explicit: bool
    confidence: float


@cache
def _weights() -> dict[str, dict[str, list[float]]]:
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def reply_probabilities(chat: ParsedChat) -> np.ndarray:
    """A band whose columns total one. Row 0 is the chance that the line starts a thread."""
    # Each feature has a weight for chats where people name each other, and one for chats where they don't.
    naming = min(1.0, float(np.mean(chat.named[0] != NOBODY)) / USUAL_NAMING)
    blend = np.array([naming, 1 - naming])
    scores = empty_band(len(chat.speaker))
    for name, values in reply_features(chat):
        scores += np.float32(blend @ _weights()["reply"][name]) * values
    scores[0] = sum(blend @ _weights()["start"][name] * values for name, values in start_features(chat))
    scores[np.arange(scores.shape[1]) < DISTANCE] = -np.inf
    probabilities = np.exp(scores - scores.max(axis=0))
    return probabilities / probabilities.sum(axis=0)


def given_parents(utterances: Sequence[Utterance]) -> dict[int, list[int]]:
    """Map each reply's position to those of its parents. A reply to a missing line starts a thread."""
    positions = {line.id: at for at, line in enumerate(utterances)}
    return {
        at: sorted({positions[parent] for parent in line.reply_to if parent in positions}) or [at]
        for at, line in enumerate(utterances)
        if line.reply_to
    }


def with_given(probabilities: np.ndarray, given: dict[int, list[int]]) -> np.ndarray:
    band = probabilities.copy()
    band[:, list(given)] = 0
    for line, parents in given.items():
        for parent in parents:
            if abs(line - parent) <= REACH:
                band[abs(line - parent), max(line, parent)] += 1 / len(parents)
    return band


def choose_links(probabilities: np.ndarray, given: dict[int, list[int]]) -> list[Link]:
    """One link for each line. Of several given parents, it is the latest."""
    best = zip(probabilities.argmax(axis=0).tolist(), probabilities.max(axis=0).tolist(), strict=True)
    return [
        Link(at, given[at][-1], True, 1.0) if at in given else Link(at, at - distance, False, probability)
        for at, (distance, probability) in enumerate(best)
    ]


def find_threads(links: Sequence[Link], given: dict[int, list[int]]) -> list[list[int]]:
    """Groups of lines that links join, in order of their first lines."""
    from scipy.sparse.csgraph import connected_components  # The web process does not need it.

    pairs = [(link.line, parent) for link in links for parent in given.get(link.line, [link.parent])]
    graph = sparse.coo_matrix((np.ones(len(pairs)), np.transpose(pairs)), shape=(len(links),) * 2)
    threads: dict[int, list[int]] = {}
    for line, thread in enumerate(connected_components(graph, directed=False)[1].tolist()):
        threads.setdefault(thread, []).append(line)
    return list(threads.values())
