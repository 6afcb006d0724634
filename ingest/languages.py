"""The languages that the line's messages are written in, and what people call them."""

from functools import cache, lru_cache

from django.conf import settings
from django.conf.locale import LANG_INFO

from ingest.regional import stored_settings
from lexicons.errors import InputError
from lexicons.language_detection import LABELS
from lexicons.languages import language_codes
from lexicons.words import split_words

# For languages that Django does not know: its own name for itself, and then others.
_NAMES = {
    "am": ("አማርኛ", "Amharic"),
    "ha": ("Hausa",),
    "ht": ("Kreyòl", "Kreyòl ayisyen", "Haitian Creole", "Haitian"),
    "lg": ("Luganda", "Ganda"),
    "so": ("Soomaali", "Af-Soomaali", "Somali"),
}


def message_languages(*, fresh: bool = False) -> list[str]:
    """ISO 639 codes. Until some are stored, they are those of this process's environment."""
    return list(stored_settings(fresh=fresh).languages or settings.MESSAGE_LANGUAGES)


def language_name(code: str) -> str:
    """Its own name for itself, or else its code."""
    name = _all_names().get(code, [""])[0]
    return name[:1].upper() + name[1:] or code


def language_named(written: str) -> str:
    """The code for `sw`, `swa`, `sw-KE`, `Swahili` or `Kiswahili`. Anything else, such as `n/a`, gives ""."""
    return _code_for(written[:40], *message_languages()) if written else ""


@lru_cache(maxsize=1000)
def _code_for(written: str, *line: str) -> str:
    for code, names in _all_names().items():
        if split_words(written) in map(split_words, names):
            return code
    try:
        (code,) = language_codes([written])
    except (InputError, ValueError):
        return ""
    return code if code in (*language_codes(line), *LABELS) else ""


@cache
def _all_names() -> dict[str, tuple[str, ...]]:
    known = {code: info for code, info in LANG_INFO.items() if code.isalpha() and "name" in info}
    return {code: (str(info["name_local"]), str(info["name"])) for code, info in known.items()} | _NAMES
