"""Whether this server could store a message now."""

import os
import shutil
import threading

from django.conf import settings
from django.core.cache import caches
from django.db import DatabaseError

from triage.core.models import WriteProbe

FULL_BYTES = 2**20
LOW_BYTES = 100 * 2**20
# More than a message takes with its indexes. A smaller write can still fit where a message does not.
PROBE_BYTES = 64 * 2**10
PROBE_SECONDS = 2

_probing = threading.Lock()


def free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free


def can_store() -> bool:
    """The health check needs no login, so the answer is cached briefly to limit the writes."""
    if free_bytes() < FULL_BYTES:
        return False
    with _probing:
        return bool(caches["local"].get_or_set("can-store", _database_takes_a_write, PROBE_SECONDS))


def _database_takes_a_write() -> bool:
    """Free space does not show a quota, a database that is read-only, or a full disk on another machine."""
    try:
        WriteProbe.objects.update_or_create(pk=1, defaults={"filler": os.urandom(PROBE_BYTES)})
    except DatabaseError:
        return False
    return True
