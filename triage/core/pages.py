"""Every view declares who may use it; `PageGuard` refuses one that does not."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.urls import is_valid_path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe
from rest_framework.exceptions import ValidationError

from lexicons.errors import InputError
from triage.core.abilities import Can, abilities_of
from triage.core.errors import first_problem

View = Callable[..., HttpResponseBase]

NOT_LOGGED_IN = gettext_lazy("You are not logged in. Log in from another tab, and try again.")


def declare(view: View, access: dict[str, Can]) -> View:
    """Record the ability that a view checks for each HTTP method."""
    view.access = access  # type: ignore[attr-defined]
    return view


def public(view: View) -> View:
    """Mark a view that needs no login."""
    return declare(view, {})


def page(ability: Can) -> Callable[[View], View]:
    """A page only shows. Its forms post to the API, so that each action is written once."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                if "HX-Request" in request.headers:
                    return error_response(request, 401, str(NOT_LOGGED_IN))
                return redirect_to_login(request.get_full_path())
            if ability not in abilities_of(request.user):
                raise PermissionDenied
            try:
                return view(request, **arguments)
            except (InputError, ValidationError) as error:
                if "HX-Request" in request.headers or not (
                    shown := _without_fault(request, error, view, arguments)
                ):
                    raise
                return shown

        return declare(require_safe(guarded), {"GET": ability})

    return decorate


def _without_fault(
    request: HttpRequest, error: Exception, view: View, arguments: dict[str, Any]
) -> HttpResponseBase | None:
    """The page without the part of its query that was refused. The reason stands beside that field."""
    field, problem = first_problem(error.detail if isinstance(error, ValidationError) else error)
    query = request.GET
    for dropped in filter(None, [query.keys() & {field or "q"}, set(query)]):
        kept = query.copy()
        for name in dropped:
            del kept[name]
        vars(request).update(GET=kept, refusal={"field": field or "q", "problem": problem})
        with suppress(InputError, ValidationError):
            if (response := view(request, **arguments)).status_code == 200:
                response.status_code = 400
                return response
    vars(request).update(GET=query, refusal=None)
    return None


def error_response(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if request.path.startswith("/api/") or "HX-Request" in request.headers:
        return JsonResponse({"detail": detail}, status=status)
    return render(request, "core/error.html", {"detail": detail}, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return JsonResponse(
        {"detail": _("The request is malformed, too large, or for another host name.")}, status=400
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, _("Your account does not allow this."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """A page's link still works without its last slash, which is easily lost when it is copied."""
    is_page = request.method == "GET" and not request.path.startswith("/api/")
    if is_page and not request.resolver_match and is_valid_path(f"{request.path_info}/"):
        return redirect(request.get_full_path(force_append_slash=True))
    return error_response(request, 404, _("This does not exist, or you may not see it."))


def server_error(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"detail": _("Something went wrong on the server. Please try again.")}, status=500)
