import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
application = get_wsgi_application()
get_resolver().reverse_dict  # noqa: B018 - loads every view now, not during someone's first request
# What is loaded by now stays, so the collector need not stop every request to look through it.
gc.freeze()
