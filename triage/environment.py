"""What the operator sets in the environment. Commands on files read this without starting Django."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lexicons.errors import InputError


def _read(name: str, default: str, pattern: str, expected: str) -> str:
    value = os.environ.get(name, "").strip() or default
    if not re.fullmatch(pattern, value):
        raise InputError(f"{name} must be {expected}.")
    return value


def _time_zone() -> str:
    name = os.environ.get("TRIAGE_TIME_ZONE", "").strip() or "UTC"
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError):
        raise InputError("TRIAGE_TIME_ZONE must be a zone's name, such as Africa/Kampala.") from None


DATA_DIR = Path(os.environ.get("TRIAGE_DATA_DIR") or "~/.local/share/sms-triage").expanduser().absolute()
KEY_FILE = DATA_DIR / "secret_key"
DATABASE_URL = _read("DATABASE_URL", "", r"((postgres|postgresql)://.*)?", "a postgresql:// address")
REDIS_URL = _read("REDIS_URL", "", r"(rediss?://.*)?", "a redis:// address")
EMAIL_URL = _read("TRIAGE_EMAIL_URL", "", r"(smtp(\+tls|\+ssl)?://.*)?", "an smtp+tls:// address")
EMAIL_FROM = os.environ.get("TRIAGE_EMAIL_FROM", "")
PUBLIC_URL = _read(
    "TRIAGE_PUBLIC_URL",
    "",
    r"(https?://[^/?#\s]+/?)?",
    "an address without a path, such as https://sms.example.org",
).rstrip("/")
PUBLIC_HOST = urlsplit(PUBLIC_URL).hostname
LANGUAGES = re.findall(
    r"\w+",
    _read(
        "TRIAGE_LANGUAGES", "en", r"(?i)[a-z]{2,3}( *, *[a-z]{2,3})*", "ISO 639 codes, such as en,sw"
    ).lower(),
)
COUNTRY = _read("TRIAGE_COUNTRY", "", r"([A-Za-z]{2})?", "a two-letter country code, such as UG").upper()
TIME_ZONE = _time_zone()
METRICS_TOKEN = _read("TRIAGE_METRICS_TOKEN", "", r"([!-~]{20,})?", "at least 20 characters long")
BACKUP_PASSPHRASE = os.environ.get("TRIAGE_BACKUP_PASSPHRASE")
# It is 0 if the machine is to decide.
WEB_PROCESSES = int(_read("TRIAGE_WEB_PROCESSES", "", r"([1-9]\d?)?", "a number from 1 to 99") or 0)


def given_key() -> str:
    return _read("TRIAGE_SECRET_KEY", "", r"(.{50,})?", "at least 50 characters long")


def secret_key() -> str:
    """The key that encrypts senders' numbers: the operator's, or the saved one. Empty if there is none."""
    return given_key() or (KEY_FILE.read_text(errors="replace").strip() if KEY_FILE.exists() else "")
