from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare

from triage import environment
from triage.core.pages import public


@public
def metrics(request: HttpRequest) -> HttpResponse:
    """It has a token of its own, so that the monitoring system holds none that can read messages."""
    token = environment.METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        return JsonResponse({"detail": "Send TRIAGE_METRICS_TOKEN as a bearer token."}, status=401)
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    from triage.setup.metrics.collector import TriageCollector

    return HttpResponse(generate_latest(TriageCollector()), content_type=CONTENT_TYPE_LATEST)
