"""Which line each line replies to: as given, or else by a conditional logit over the lines before it."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ranking.discussions.bands import DISTANCE, REACH, empty_band
from ranking.discussions.evidence import NOBODY, Evidence
from ranking.discussions.features import reply_features, start_features
from ranking.discussions.utterances import Utterance

WEIGHTS_FILE = Path(__file__).with_name("link_weights.json")
USUAL_NAMING = 0.2  # From this share of lines that name someone, a missing name is evidence too.


class Link(NamedTuple):
    """Positions in the chat. A line that starts a thread is its own parent."""

    line: int
    parent: int
    explicit: bool
    confidence: float


@cache
def _weights() -> dict[str, dict[str, list[float]]]:
    return json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def reply_chances(chat: Evidence) -> np.ndarray:
    """A band whose columns total one. Row 0 is the chance that the line starts a thread."""
    # Each feature has a weight for chats where people name each other, and one for chats where they don't.
    naming = min(1.0, float(np.mean(chat.named[0] != NOBODY)) / USUAL_NAMING)
    blend = np.array([naming, 1 - naming])
    scores = empty_band(len(chat.speaker))
    for name, values in reply_features(chat):
        scores += np.float32(blend @ _weights()["reply"][name]) * values
    scores[0] = sum(blend @ _weights()["start"][name] * values for name, values in start_features(chat))
    scores[np.arange(scores.shape[1]) < DISTANCE] = -np.inf
    chances = np.exp(scores - scores.max(axis=0))
    return chances / chances.sum(axis=0)


def given_parents(utterances: Sequence[Utterance]) -> dict[int, list[int]]:
    """By position. A reply to a line that is not in the chat starts a thread."""
    positions = {line.id: at for at, line in enumerate(utterances)}
    return {
        at: sorted({positions[parent] for parent in line.reply_to if parent in positions}) or [at]
        for at, line in enumerate(utterances)
        if line.reply_to
    }


def with_given(chances: np.ndarray, given: dict[int, list[int]]) -> np.ndarray:
    band = chances.copy()
    band[:, list(given)] = 0
    for line, parents in given.items():
        for parent in parents:
            if abs(line - parent) <= REACH:
                band[abs(line - parent), max(line, parent)] += 1 / len(parents)
    return band


def choose_links(chances: np.ndarray, given: dict[int, list[int]]) -> list[Link]:
    """One link for each line. Of several given parents, it is the latest."""
    best = zip(chances.argmax(axis=0).tolist(), chances.max(axis=0).tolist(), strict=True)
    return [
        Link(at, given[at][-1], True, 1.0) if at in given else Link(at, at - distance, False, chance)
        for at, (distance, chance) in enumerate(best)
    ]


def find_threads(links: Sequence[Link], given: dict[int, list[int]]) -> list[list[int]]:
    """Groups of lines that links join, in order of their first lines."""
    leaders = list(range(len(links)))

    def leader(line: int) -> int:
        while leaders[line] != line:
            leaders[line] = leaders[leaders[line]]
            line = leaders[line]
        return line

    for link in links:
        for parent in given.get(link.line, [link.parent]):
            leaders[leader(link.line)] = leader(parent)
    threads: dict[int, list[int]] = {}
    for line in range(len(links)):
        threads.setdefault(leader(line), []).append(line)
    return list(threads.values())
