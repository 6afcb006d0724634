"""The languages that the line's messages are written in. Every process asks here."""

from collections.abc import Callable

from django.conf import settings
from django.core.cache import caches

CACHE_KEY = "message-languages"
CACHE_SECONDS = 2

Source = Callable[[], list[str]]

_sources: list[Source] = []


def language_source(read: Source) -> Source:
    """Register the function that reads the stored setting, which lives in a package above this one."""
    _sources.append(read)
    return read


def message_languages(*, fresh: bool = False) -> list[str]:
    """ISO 639 codes. Until some are stored, they are those of this process's environment.

    This is asked for every message, so the answer may be a moment old unless it is to be `fresh`.
    """
    stored = None if fresh else caches["local"].get(CACHE_KEY)
    if stored is None:
        stored = [code for read in _sources for code in read()]
        caches["local"].set(CACHE_KEY, stored, CACHE_SECONDS)
    return stored or settings.MESSAGE_LANGUAGES
