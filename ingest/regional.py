"""The line's languages, country and time zone. Every process asks here, and not Django's settings.

They are stored in the database. A process that has a country or a time zone in its environment uses that.
The stored languages always hold, since all processes must make the same stems.
"""

import os
import time
from collections.abc import Callable
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone

REMEMBER_SECONDS = 2
VARIABLES = {"languages": "TRIAGE_LANGUAGES", "country": "TRIAGE_COUNTRY", "time_zone": "TRIAGE_TIME_ZONE"}


class Regional(NamedTuple):
    languages: list[str]  # ISO 639 codes
    country: str  # of national phone numbers; it may be empty
    time_zone: str


Source = Callable[[], Regional]

_sources: list[Source] = []
_remembered: dict[Source, tuple[float, Regional]] = {}


def regional_source(read: Source) -> Source:
    """Register the function that reads what is stored, which lives in a package above this one."""
    _sources.append(read)
    return read


def stored_settings(*, fresh: bool = False) -> Regional:
    """This is asked for every message, so the answer may be a moment old unless it is to be `fresh`."""
    (read,), now = _sources, time.time()
    read_at, stored = _remembered.get(read, (0.0, None))
    if fresh or stored is None or not 0 <= now - read_at < REMEMBER_SECONDS:
        stored = read()
        _remembered[read] = now, stored
    return stored


def is_in_environment(name: str) -> bool:
    return bool(os.environ.get(VARIABLES[name], "").strip())


def home_country() -> str:
    return settings.COUNTRY or stored_settings().country


def local_zone() -> ZoneInfo:
    stored = "" if is_in_environment("time_zone") else stored_settings().time_zone
    return ZoneInfo(stored or settings.TIME_ZONE)


def local_today() -> date:
    return timezone.localdate(timezone=local_zone())


def activate_local_zone() -> None:
    """Makes it Django's current time zone in this thread. Each request, job and command starts with this."""
    if (zone := local_zone()).key == settings.TIME_ZONE:
        timezone.deactivate()
    else:
        timezone.activate(zone)
