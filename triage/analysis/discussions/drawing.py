"""Lays out the reply graph of one page, and the overview of a whole chat. Coordinates are whole numbers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from triage.analysis.discussions.logs import Line
from triage.analysis.discussions.models import Region

STEP = 13
TRACK_HEIGHT = 20
MARGIN = 16
MAX_TRACKS = 8
MAX_BARS = 120


class Node(NamedTuple):
    line: Line
    x: int
    y: int
    edge: str  # An SVG path to its parent, or "".


class Band(NamedTuple):
    x: int
    width: int


class Graph(NamedTuple):
    width: int
    height: int
    nodes: list[Node]
    bands: list[Band]


class Bar(NamedTuple):
    start: int
    end: int
    goal: int  # The line that it leads to.
    height: int  # Per cent.


def reply_graph(lines: Sequence[Line], regions: Sequence[Region]) -> Graph:
    """Lines run left to right. A thread keeps a track until its last line, and then frees it."""
    last = {line.thread: at for at, line in enumerate(lines)}
    busy_until, tracks = [-1] * MAX_TRACKS, {}
    for at, line in enumerate(lines):
        if line.thread not in tracks:
            track = min(range(MAX_TRACKS), key=lambda each: max(busy_until[each], at - 1))
            tracks[line.thread], busy_until[track] = track, max(busy_until[track], last[line.thread])
    xs = {line.number: MARGIN + STEP * at for at, line in enumerate(lines)}
    width = 2 * MARGIN + STEP * (len(lines) - 1)

    nodes = []
    for line in lines:
        x, y = xs[line.number], MARGIN + 6 + TRACK_HEIGHT * tracks[line.thread]
        to = xs.get(line.parent, 0 if line.parent < line.number else width)
        rise = min(abs(to - x) - STEP, TRACK_HEIGHT * 3 // 2)
        nodes.append(Node(line, x, y, f"M{x} {y}Q{(x + to) // 2} {y - rise} {to} {y}" if to != x else ""))
    spans = ([x for number, x in xs.items() if region.start <= number <= region.end] for region in regions)
    bands = [Band(span[0] - STEP // 2, span[-1] - span[0] + STEP - 1) for span in spans if span]
    return Graph(width, 2 * MARGIN + 6 + TRACK_HEIGHT * max(tracks.values(), default=0), nodes, bands)


def overview(size: int, regions: Sequence[Region]) -> list[Bar]:
    """Equal stretches of the chat, each as high as its best region. `regions` come best first."""
    length = max(math.ceil(size / MAX_BARS), 1)
    best: dict[int, Region] = {}
    for region in regions:
        for stretch in range((region.start - 1) // length, (region.end - 1) // length + 1):
            best.setdefault(stretch, region)
    top = max(regions[0].score, 1e-9) if regions else 1
    bars = []
    for stretch, start in enumerate(range(1, size + 1, length)):
        found, end = best.get(stretch), min(start + length - 1, size)
        goal, score = (found.start, found.score) if found else (start, 0)
        bars.append(Bar(start, end, goal, round(100 * score / top)))
    return bars
