from django.http import HttpRequest, JsonResponse

from triage.categories.backlog import pending_count
from triage.core.pages import public


@public
def healthz(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"pending": pending_count()})
