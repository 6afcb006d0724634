import gc
import os
import sys

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
application = get_wsgi_application()
get_resolver().reverse_dict  # noqa: B018 - loads every view now, not during someone's first request
# What is loaded by now stays, so the collector need not stop all requests to look through it.
gc.freeze()
# After each call to the database a thread waits this long for a busy one, perhaps holding the write lock.
sys.setswitchinterval(0.0005)
