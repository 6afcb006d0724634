"""Scripts and styles get new addresses when they change, so an upgraded page never runs with old ones.

The stamp is a folder of the address, because a script imports others by relative addresses.
"""

from __future__ import annotations

import re
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The settings import this file.
    from django.http import HttpRequest, HttpResponseBase

    from triage.core.middleware import Handler

PREFIX = "/static/"
STAMPED = re.compile(f"^{PREFIX}[0-9a-f]{{8}}/")


def stamped_url(package: Path) -> str:
    """Servers of one release agree on it, since it follows the files' contents."""
    stamp = 0
    for path in sorted([*package.glob("*/static/*/*.*"), *package.glob("*/*/static/*/*.*")]):
        stamp = zlib.crc32(path.read_bytes(), stamp)
    return f"{PREFIX}{stamp:08x}/"


def drop_stamp(get_response: Handler) -> Handler:
    """Any stamp will do, so a page that was opened before an upgrade still finds its files."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        request.path_info = STAMPED.sub(PREFIX, request.path_info)
        return get_response(request)

    return middleware
