"""Finds the place in which a position lies."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from ingest.models import Attachment
from triage.detection.places.atlas import Atlas
from triage.gazetteer.models import Place

KM_PER_DEGREE = 111.2
NEAR_KM = 3  # A camp or a village is a point, and a position this near is taken to be in it.
FURTHEST_KM = 50  # from the centre of a place, where no boundary holds the position


class Locator:
    """Keeps only the box around each boundary, and reads a boundary when a position falls in its box."""

    def __init__(self, atlas: Atlas) -> None:
        self.atlas = atlas
        self.boxes: dict[int, tuple[float, ...]] = {}
        self.centres: dict[int, tuple[float, float]] = {}
        for pk, lon, lat, boundary in Place.objects.values_list("pk", "lon", "lat", "boundary").iterator(100):
            if pk in atlas.sites and boundary:
                corners = np.concatenate([polygon[0] for polygon in boundary])
                self.boxes[pk] = (*corners.min(axis=0), *corners.max(axis=0))
            elif pk in atlas.sites and lon is not None and lat is not None:
                self.centres[pk] = (lon, lat)

    def place_at(self, lon: float, lat: float) -> int | None:
        """The smallest area that holds it, or a point inside that. Without an area, the nearest centre."""
        boxed = [pk for pk, (w, s, e, n) in self.boxes.items() if w <= lon <= e and s <= lat <= n]
        boundaries = Place.objects.filter(pk__in=boxed).order_by("-level", "pk").values_list("pk", "boundary")
        area = next((pk for pk, boundary in boundaries if _holds(boundary or [], lon, lat)), None)
        inside = [site.id for site in self.atlas.within(self.atlas.sites[area] if area else None)]
        points = {pk for pk in inside if pk in self.centres}
        # A region's centre says less than those of its districts. A camp does not stand for its district.
        official = (self.atlas.sites[pk] for pk in points if not self.atlas.sites[pk].added_by_staff)
        points -= {site.parent_id for site in official}
        if not points:
            return area
        ids = sorted(points)
        offsets = np.array([self.centres[pk] for pk in ids]) - (lon, lat)
        km = np.hypot(offsets[:, 0] * np.cos(np.radians(lat)), offsets[:, 1]) * KM_PER_DEGREE
        reach = [NEAR_KM if area or self.atlas.sites[pk].added_by_staff else FURTHEST_KM for pk in ids]
        km[km > reach] = np.inf
        return ids[km.argmin()] if np.isfinite(km.min()) else area


def _holds(boundary: list, lon: float, lat: float) -> bool:
    """A line from the point crosses a polygon's rings an odd number of times if the point is inside."""

    def crossings(ring: list) -> int:
        (x, y), (next_x, next_y) = np.transpose(ring), np.transpose(np.roll(ring, -1, axis=0))
        spans = (y > lat) != (next_y > lat)
        at = x[spans] + (lat - y[spans]) * (next_x - x)[spans] / (next_y - y)[spans]
        return int(np.count_nonzero(at > lon))

    return any(sum(map(crossings, polygon)) % 2 for polygon in boundary)


_locator = lru_cache(maxsize=1)(Locator)


def places_by_position(atlas: Atlas, message_ids: Collection[int]) -> dict[int, int | None]:
    if not message_ids:
        return {}
    return {
        each.message_id: _locator(atlas).place_at(position.longitude, position.latitude)
        for each in Attachment.objects.filter(message__in=message_ids, kind=Attachment.Kind.POSITION)
        if (position := each.position)
    }
