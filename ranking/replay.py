"""Replays a team that reads each message once, from the shared queue, starting with no labels."""

from typing import NamedTuple

import numpy as np

from ranking.evaluation import Study
from ranking.labels import Labels, labels_from, most_plain_noes
from ranking.metrics import GOAL
from ranking.model import keyword_first
from ranking.shared import ModelStack, Scored, is_trusted, listed_codes, ticked_codes

SMALLEST_BATCH = 100
TYPING_KEYS = 4  # To find a code that is not listed: three letters, and a key to choose it.


class Effort(NamedTuple):
    """Readings are None if the goal is never reached. Keystrokes are counted until the harder goal."""

    readings_for_every_category: int | None
    readings_for_mean_recall: int | None
    keystrokes_per_message: float
    typed_per_message: float  # codes that had to be found by typing
    last_mean_recall: float  # when the replay ends


def replay_shared_queue(study: Study, names: list[str], *, learns: bool = True, types: bool = True) -> Effort:
    """Each of the named categories must have a message. Models are refitted after each batch of readings.

    The reader corrects every tick. Ticked is yes, a tick that they remove is no, and the rest are implied
    noes. If the reader never `types`, a code that is not listed is missed, and teaches a wrong implied no.
    A queue that never `learns` is the rival: keyword matches come first, and their categories are ticked.
    """
    truth = np.column_stack([study.truth[name] for name in names])
    matches = np.column_stack([study.matches(name) for name in names])
    bag, order, done = study.shared_fitter().corpus.bag, study.shuffled(np.arange(len(truth))), 0
    ticked, listed, chosen = (np.zeros_like(truth) for _ in range(3))
    while done < len(order) and (chosen.sum(axis=0) < GOAL * truth.sum(axis=0)).any():
        read = order[:done] if learns else order[:0]
        labels = {
            name: _labels(read, chosen[:, at], ticked[:, at], matches[:, at], len(names))
            for at, name in enumerate(names)
        }
        fitter = study.fitter("default" if learns else "keywords", labels)
        stack = ModelStack.of([fitter.fit(name, *labels[name]) for name in names])
        trusted = np.array([is_trusted(*each.counts) for each in labels.values()])
        rest = study.shuffled(order[done:])
        scored = Scored(stack.scores(bag[rest], matches[rest]), matches[rest], trusted, stack.shares)
        summaries = scored.summaries(np.diff(bag.indptr)[rest])
        places = keyword_first(summaries["priority"] * learns, summaries["matched"])
        order[done:] = rest[places]
        places = places[: max(SMALLEST_BATCH, done // 4)]
        batch, codes = rest[places], scored.best_codes()[places]
        ticks = ticked_codes(codes, trusted)
        for table, marks in ((ticked, ticks), (listed, listed_codes(codes, ticks))):
            table[batch[np.nonzero(marks)[0]], codes["code"][marks]] = True
        chosen[batch] = truth[batch] & (listed[batch] | types)
        done += len(batch)
    read = order[:done]
    return _effort(chosen[read], ticked[read], listed[read], truth.sum(axis=0))


def _labels(
    read: np.ndarray, chosen: np.ndarray, ticked: np.ndarray, matches: np.ndarray, count: int
) -> Labels:
    yes, was_ticked = chosen[read], ticked[read]
    noes = read[~yes & was_ticked], read[~yes & ~was_ticked]
    return labels_from(read[yes], *noes, matches, most_plain_noes(count))


def _effort(chosen: np.ndarray, ticked: np.ndarray, listed: np.ndarray, sizes: np.ndarray) -> Effort:
    """The tables are [messages in reading order, categories]."""
    recall = chosen.cumsum(axis=0) / sizes
    every, mean = (
        int(reached.argmax()) + 1 if reached.any() else None
        for reached in (recall.min(axis=1) >= GOAL, recall.mean(axis=1) >= GOAL)
    )
    toggled, typed = (
        float(each[:every].sum(axis=1).mean()) for each in (listed & (chosen != ticked), chosen & ~listed)
    )
    return Effort(every, mean, 1 + toggled + TYPING_KEYS * typed, typed, float(recall[-1].mean()))
