from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules

from triage.core.sqlite import configure_connection


class CoreConfig(AppConfig):
    name = "triage.core"

    def ready(self) -> None:
        connection_created.connect(configure_connection)
        autodiscover_modules("receivers")
