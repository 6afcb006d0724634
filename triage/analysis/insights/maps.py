"""Draws places as SVG paths, from their own boundaries."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from triage.analysis.insights.volumes import PlaceCount
from triage.detection.places.atlas import Atlas, Site
from triage.detection.places.geojson import without_repeats
from triage.gazetteer.models import Place

SIZE, MARGIN, DOT = 1000, 20, 14
SHADES = 5
MOST_SHAPES = 2000
MOST_LABELS = 25


@dataclass(frozen=True)
class Label:
    """It stands on the side of its dot that faces the middle, so that it is never cut off."""

    name: str
    x: int
    y: int
    anchor: str


@dataclass(frozen=True)
class Outlines:
    width: int
    height: int
    paths: dict[int, str]  # by place, the dots last
    labels: list[Label]


@dataclass(frozen=True)
class Shape:
    path: str
    shade: int | str
    part: PlaceCount | None  # None for the outline of the place around them


@dataclass(frozen=True)
class Map:
    width: int
    height: int
    shapes: list[Shape]
    legend: list[tuple[int, int, int]]  # shade, lowest count, highest count
    labels: list[Label]


def draw_map(atlas: Atlas, around: Site | None, parts: list[PlaceCount]) -> Map | None:
    by_id = {part.place.id: part for part in parts[:MOST_SHAPES]}
    outlines = _outlines(atlas, frozenset([*by_id, *([around.id] if around else [])]))
    if outlines is None:
        return None
    tops = _class_tops(max((part.count or 0 for part in parts), default=0))
    # With fewer classes than shades, the highest is still the strongest.
    shades = [round(SHADES * (index + 1) / len(tops)) for index in range(len(tops))]

    def shade(part: PlaceCount | None) -> int | str:
        if part and part.count is None:
            return "hidden"
        return shades[int(np.searchsorted(tops, part.count))] if part and part.count else 0

    shapes = [Shape(path, shade(by_id.get(pk)), by_id.get(pk)) for pk, path in outlines.paths.items()]
    legend = [(each, low + 1, high) for each, low, high in zip(shades, [0, *tops], tops, strict=False)]
    shapes.sort(key=lambda shape: bool(shape.part))
    return Map(outlines.width, outlines.height, shapes, legend, outlines.labels)


def _class_tops(highest: int) -> list[int]:
    """Geometric steps, since a capital often has a hundred times the messages of a village."""
    if not highest:
        return []
    steps = (highest ** (step / SHADES) for step in range(1, SHADES))
    return sorted({min(highest, int(float(f"{step:.1g}"))) for step in steps} | {highest})


@lru_cache(maxsize=16)
def _outlines(atlas: Atlas, place_ids: frozenset[int]) -> Outlines | None:
    areas: dict[int, list[NDArray]] = {}
    dots: dict[int, NDArray] = {}
    places = Place.objects.filter(pk__in=place_ids).order_by("level", "pk")
    for pk, boundary, lon, lat in places.values_list("pk", "boundary", "lon", "lat"):
        if boundary:
            areas[pk] = [np.array(ring) for polygon in boundary for ring in polygon]
        elif lon is not None and lat is not None:
            dots[pk] = np.array([[lon, lat]])
    if not areas and len(dots) < 2:
        return None
    points = np.concatenate([*(ring for rings in areas.values() for ring in rings), *dots.values()])
    # A country across the date line is narrower when the west is counted on from 180.
    wraps = np.ptp(points[:, 0] % 360) < np.ptp(points[:, 0]) - 1
    squeeze = math.cos(math.radians(points[:, 1].mean()))

    def flat(degrees: NDArray) -> NDArray:
        east = degrees[:, 0] % 360 if wraps else degrees[:, 0]
        return np.column_stack([east * squeeze, -degrees[:, 1]])

    corner, extent = flat(points).min(axis=0), np.ptp(flat(points), axis=0)
    scale = (SIZE - 2 * MARGIN) / max(extent.max(), 1e-6)

    def pixels(degrees: NDArray) -> NDArray:
        return without_repeats(np.rint((flat(degrees) - corner) * scale).astype(int) + MARGIN)

    paths = {pk: "".join(_ring_path(pixels(ring)) for ring in rings) for pk, rings in areas.items()}
    width, height = (np.ceil(extent * scale).astype(int) + 2 * MARGIN).tolist()
    labels = []
    for pk, dot in dots.items():
        x, y = pixels(dot)[0].tolist()
        paths[pk] = f"M{x - DOT} {y}a{DOT} {DOT} 0 1 0 {2 * DOT} 0a{DOT} {DOT} 0 1 0 {-2 * DOT} 0z"
        beside, anchor = (x + 2 * DOT, "start") if x <= width / 2 else (x - 2 * DOT, "end")
        labels.append(Label(atlas.sites[pk].name, beside, y, anchor))
    # Without boundaries, only their names tell dots apart.
    return Outlines(width, height, paths, labels if not areas and len(labels) <= MOST_LABELS else [])


def _ring_path(points: NDArray) -> str:
    if len(points) < 3:
        return ""
    steps = " ".join(map(str, np.diff(points, axis=0).ravel().tolist())).replace(" -", "-")
    return f"M{points[0, 0]} {points[0, 1]}l{steps}z"
