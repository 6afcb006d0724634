from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import Error, InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from ingest.regional import activate_local_zone
from lexicons.errors import InputError
from triage.core.errors import first_error
from triage.core.pages import View, error_response

Handler = Callable[[HttpRequest], HttpResponseBase]


def serve_gateways_first(get_response: Handler) -> Handler:
    """Answers the URLconf's `gateway_routes`, which skip all the middleware after this one."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        for method, route in import_module(settings.ROOT_URLCONF).gateway_routes:
            if method in (None, request.method) and (match := route.resolve(request.path_info[1:])):
                request.resolver_match = match
                return match.func(request, **match.kwargs)
        return get_response(request)

    return middleware


def use_local_zone(get_response: Handler) -> Handler:
    """The zone stays active after the view returns, since a download is written only then."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        with suppress(Error):  # The view says in its own way that the database is not available.
            activate_local_zone()
        return get_response(request)

    return middleware


class PageGuard:
    """Refuses views that declare no access rule, and keeps answers out of shared computers' caches."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        add_never_cache_headers(response)
        return response

    def process_view(self, request: HttpRequest, view: View, _: Any, arguments: dict[str, Any]) -> None:
        if not hasattr(view, "access"):
            raise PermissionDenied
        # SQLite cannot even look for a number this large.
        if any(isinstance(value, int) and value >= 2**63 for value in arguments.values()):
            raise Http404
        # PostgreSQL cannot even compare text with a NUL in it.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise BadRequest

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, InputError):
            return error_response(request, 400, str(error))
        if isinstance(error, ValidationError):
            return error_response(request, 400, first_error(error.detail))
        if isinstance(error, OperationalError | InterfaceError):
            return JsonResponse({"detail": _("The database is not available. Please try again.")}, status=503)
        return None
