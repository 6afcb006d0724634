import gc
import sys

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules

from triage.core.write_lock import watch_transactions


class CoreConfig(AppConfig):
    name = "triage.core"

    def ready(self) -> None:
        # A thread lets go of the interpreter for each database row. Beside one that only computes, the
        # default 5 ms wait to get it back would stretch a short transaction to seconds.
        sys.setswitchinterval(0.0005)
        # Batches make many short-lived objects and few cycles; collecting after every 700 is wasted work.
        gc.set_threshold(3000)
        connection_created.connect(watch_transactions)
        autodiscover_modules("receivers")
