import gc
import os
from collections.abc import Iterable
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from triage.core.startup import join_database, tune_interpreter

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
tune_interpreter()
join_database()
handler = get_wsgi_application()
get_resolver().reverse_dict  # noqa: B018 - loads every view now, not during someone's first request
# What is loaded by now stays, so the collector need not stop every request to look through it.
gc.freeze()


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    """Granian sends a list in one piece, but streams any other answer, which costs far more."""
    response: Any = handler(environ, start_response)
    if getattr(response, "streaming", True):
        return response
    response.close()
    return [response.content]
