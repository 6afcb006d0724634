"""Language codes, as users write them."""

import re
from collections.abc import Iterable

from lexicons.errors import InputError
from lexicons.translation import gettext as _

UNKNOWN = "und"  # ISO 639's code for a language that is not known.
_TWO_LETTER_CODES = {
    "eng": "en", "fra": "fr", "fre": "fr", "spa": "es", "ara": "ar", "arb": "ar", "swa": "sw", "swh": "sw",
    "hat": "ht", "por": "pt", "rus": "ru", "deu": "de", "ger": "de", "ita": "it", "ind": "id", "tur": "tr",
    "amh": "am", "hau": "ha", "lug": "lg", "som": "so", "ukr": "uk", "ben": "bn", "hin": "hi",
}  # fmt: skip


def language_codes(languages: str | Iterable[str]) -> tuple[str, ...]:
    """Distinct ISO 639 codes, in order, from a list or from one text with commas.

    >>> language_codes("EN-GB, fra,ht")
    ('en', 'fr', 'ht')
    """
    codes = []
    for name in languages.split(",") if isinstance(languages, str) else languages:
        if found := re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*", name.strip().lower()):
            codes.append(_TWO_LETTER_CODES.get(found[1], found[1]))
        elif name.strip():
            raise InputError(
                _("%s is not a language code. Use ISO 639 codes, such as en, fr or ht.") % repr(name[:40])
            )
    return tuple(dict.fromkeys(codes))


def language_number(code: str) -> int:
    """A code as a number that fits 16 bits, for arrays. An unknown language is 0."""
    return 0 if code in ("", UNKNOWN) else int(code, 36)
