from django.http import HttpRequest, JsonResponse

from triage.categories.backlog import overdue_since, pending_count
from triage.core import storage
from triage.core.failures import failures
from triage.core.heartbeats import stopped_queues
from triage.core.pages import public


@public
def healthz(request: HttpRequest) -> JsonResponse:
    """Anyone may ask, so it names only the kind of each problem.

    A load balancer drops a server that answers 503. So that answer means that messages cannot be stored
    here, unless the caller asks to be `strict`.
    """
    pending, can_store = pending_count(), storage.can_store()
    checks = {
        "cannot_store": not can_store,
        "disk_low": storage.free_bytes() < storage.LOW_BYTES,
        "worker_stopped": stopped_queues(),
        "worker_behind": overdue_since(),
        "job_failing": failures().exists(),
    }
    if not (problems := [name for name, found in checks.items() if found]):
        return JsonResponse({"pending": pending})
    status = 200 if can_store and "strict" not in request.GET else 503
    return JsonResponse({"pending": pending, "problems": problems}, status=status)
