"""Who may store the languages, the country and the time zone.

An admin stores them on a page. `serve` stores what its environment sets when it starts. Other commands store
only the languages, and only if none are stored yet. Workers store nothing, so they cannot disagree.
"""

import logging
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import transaction
from django.dispatch import Signal

from ingest.languages import message_languages
from ingest.regional import Regional, home_country, is_in_environment, local_zone, stored_settings
from triage.core.models import RegionalSettings

logger = logging.getLogger(__name__)

# Sent with the `old` and the `new` zone before the change commits, for what is planned by the local clock.
time_zone_changed = Signal()


def current_settings() -> Regional:
    """What holds in this process now."""
    return Regional(message_languages(fresh=True), home_country(), local_zone().key)


def store_settings(**values: Any) -> None:
    """The slow worker notices new languages, and has every stored message read again."""
    with transaction.atomic():
        row, _is_new = RegionalSettings.objects.select_for_update().get_or_create(pk=1)
        old = row.time_zone or settings.TIME_ZONE
        RegionalSettings.objects.update(**values)
        if (new := values.get("time_zone", old)) != old:
            time_zone_changed.send(RegionalSettings, old=ZoneInfo(old), new=ZoneInfo(new))
    stored_settings(fresh=True)


def store_first_languages() -> None:
    """For commands that run before the first `serve`."""
    if is_in_environment("languages") and not RegionalSettings.load().languages:
        store_settings(languages=settings.MESSAGE_LANGUAGES)


def store_served_settings() -> None:
    """The environment wins where it is set. Otherwise what is stored stays."""
    given = Regional(settings.MESSAGE_LANGUAGES, settings.COUNTRY, settings.TIME_ZONE)
    for name, old, new in zip(Regional._fields, stored_settings(fresh=True), given, strict=True):
        if old != new and (not old or is_in_environment(name)):
            if old:
                logger.info("The environment changes %s from %s to %s", name, old, new)
            store_settings(**{name: new})
