"""The languages that the line's messages are written in."""

from django.conf import settings

from ingest.regional import stored_settings


def message_languages(*, fresh: bool = False) -> list[str]:
    """ISO 639 codes. Until some are stored, they are those of this process's environment."""
    return list(stored_settings(fresh=fresh).languages or settings.MESSAGE_LANGUAGES)
