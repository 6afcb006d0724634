"""Reads the features of a GeoJSON file (RFC 7946), with boundaries no finer than a map needs."""

import json
from typing import Any, NamedTuple

import numpy as np
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from lexicons.errors import InputError

# Points snap to one grid over the whole file, so that neighbours keep their common border.
GRID_CELLS = 5000
Polygons = list[list[NDArray[np.float64]]]


class Feature(NamedTuple):
    properties: dict[str, str]
    boundary: list | None


def read_features(data: bytes) -> list[Feature]:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError(_("it is not valid GeoJSON in UTF-8")) from None
    features = document.get("features", [document]) if isinstance(document, dict) else None
    if not isinstance(features, list) or document.get("type") not in ("FeatureCollection", "Feature"):
        raise InputError(_("it is not a GeoJSON FeatureCollection"))
    read = [_read_feature(feature, number) for number, feature in enumerate(features, 1)]
    rings = [ring for _properties, polygons in read for polygon in polygons for ring in polygon]
    step = max(np.ptp(np.concatenate(rings), axis=0).max() / GRID_CELLS, 1e-5) if rings else 1.0
    return [
        Feature(properties, [[_simplified(ring, step) for ring in polygon] for polygon in polygons] or None)
        for properties, polygons in read
    ]


def _read_feature(feature: Any, number: int) -> tuple[dict[str, str], Polygons]:
    try:
        given = feature["properties"].items()
        properties = {key: _text(value) for key, value in given if isinstance(value, str | int | float)}
        geometry = feature.get("geometry") or {"type": None}
        if geometry["type"] == "Point":
            properties |= zip(("lon", "lat"), map(str, geometry["coordinates"]), strict=False)
        polygons = [
            [np.array(ring, float)[:, [0, 1]] for ring in polygon]
            for part in geometry.get("geometries", [geometry])
            if part["type"] in ("Polygon", "MultiPolygon")
            for polygon in ([part["coordinates"]] if part["type"] == "Polygon" else part["coordinates"])
            if polygon
        ]
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise InputError(_("feature %d has no properties, or a malformed geometry") % number) from None
    if not all((np.abs(ring) <= (180.001, 90)).all() for polygon in polygons for ring in polygon):
        raise InputError(_("feature %d is not in degrees; export the file as WGS 84 (EPSG:4326)") % number)
    return properties, polygons


def _text(value: str | float) -> str:
    return str(value).encode(errors="replace").decode().strip()  # JSON can spell half a surrogate pair.


def without_repeats(points: NDArray) -> NDArray:
    return points[np.concatenate([[True], np.diff(points, axis=0).any(axis=1)])]


def _simplified(ring: NDArray[np.float64], step: float) -> list[list[float]]:
    return (without_repeats(np.rint(ring / step)) * step).round(5).tolist()
