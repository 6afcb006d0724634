import os
from collections.abc import Iterable
from typing import Any

from django.core.wsgi import get_wsgi_application

from triage.core.heap import keep_trimming
from triage.core.startup import join_database, tune_interpreter

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "triage.settings")
tune_interpreter()
join_database()
handler = get_wsgi_application()

# These need Django's models.
from triage.core.warming import keep_warm, load_code, start_warming  # noqa: E402
from triage.desk.inbox.warming import keep_inbox_warm, warm_inbox  # noqa: E402

load_code()
start_warming(warm_inbox)
keep_warm(keep_inbox_warm)
keep_trimming()


def application(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    """Granian sends a list in one piece, but streams any other answer, which costs far more."""
    response: Any = handler(environ, start_response)
    if getattr(response, "streaming", True):
        return response
    response.close()
    return [response.content]
