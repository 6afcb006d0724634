"""How values are written in every table."""

from datetime import datetime
from zoneinfo import ZoneInfo


def moment(at: datetime | None, zone: ZoneInfo) -> datetime | str:
    """CSV gives its offset, so that a difference between two is right across a change of the clocks."""
    return at.astimezone(zone).replace(microsecond=0) if at else ""
