import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from triage.core.threads import share_time_fairly

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
application = get_wsgi_application()
get_resolver().reverse_dict  # noqa: B018 - loads every view now, not during someone's first request
share_time_fairly()
