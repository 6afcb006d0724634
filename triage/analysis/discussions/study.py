"""All that is worked out from a chat's lines. It needs no Django, so that it can run in a child process."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ranking.discussions.regions import Region
from ranking.discussions.utterances import Utterance

# A record for each line. Everything is numbered from 1, and a thread by its first line.
STRUCTURE = np.dtype(
    [("speaker", "<i4"), ("parent", "<i4"), ("thread", "<i4"), ("explicit", "?"), ("confidence", "<f2")]
)


class Study(NamedTuple):
    structure: np.ndarray
    regions: list[Region]
    anonymised: list[Utterance]
    graph: np.ndarray


def study(lines: Sequence[Utterance], topics: Sequence[str], languages: Sequence[str]) -> Study:
    from ranking.discussions.analysis import analyse
    from ranking.discussions.names import anonymise

    found = analyse(lines, topics, languages=languages)
    speakers: dict[str, int] = {}
    structure = np.array(
        [
            (speakers.setdefault(line.speaker, len(speakers) + 1), parent + 1, 0, explicit, confidence)
            for line, (_, parent, explicit, confidence) in zip(lines, found.links, strict=True)
        ],
        STRUCTURE,
    )
    for thread in found.threads:
        structure["thread"][thread] = thread[0] + 1
    regions = [Region(start + 1, end + 1, score) for start, end, score in found.regions]
    return Study(structure, regions, anonymise(lines, languages), found.graph)
