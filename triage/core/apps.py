from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext

from lexicons.translation import translate_with
from triage.core.sqlite import configure_connection


class CoreConfig(AppConfig):
    name = "triage.core"

    def ready(self) -> None:
        connection_created.connect(configure_connection)
        translate_with(gettext)
        autodiscover_modules("receivers")
