"""Who may store the languages of the messages.

`serve` stores TRIAGE_LANGUAGES when it starts. Other commands store it only if nothing is stored yet.
Workers never store it, so they cannot disagree.
"""

import logging
import os

from django.conf import settings

from ingest.languages import message_languages
from triage.core.models import MessageLanguages

logger = logging.getLogger(__name__)


def set_languages(codes: list[str]) -> None:
    """The slow worker notices a change, and has every stored message read again."""
    MessageLanguages.objects.update_or_create(pk=1, defaults={"codes": codes})
    message_languages(fresh=True)


def store_first_languages() -> None:
    """For commands that run before the first `serve`."""
    if _is_in_environment() and not MessageLanguages.load().codes:
        set_languages(settings.MESSAGE_LANGUAGES)


def store_served_languages() -> None:
    """The environment wins where it is set. Otherwise what is stored stays."""
    stored, given = MessageLanguages.load().codes, settings.MESSAGE_LANGUAGES
    if not stored:
        set_languages(given)
    elif _is_in_environment() and stored != given:
        logger.info("TRIAGE_LANGUAGES changes the languages from %s to %s", ",".join(stored), ",".join(given))
        set_languages(given)


def _is_in_environment() -> bool:
    return bool(os.environ.get("TRIAGE_LANGUAGES", "").strip())
