"""Every view declares who may use it; `PageGuard` refuses one that does not."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from triage.core.abilities import Can, abilities_of

View = Callable[..., HttpResponseBase]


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
                return redirect_to_login(request.get_full_path())
            if ability not in abilities_of(request.user):
                raise PermissionDenied
            return view(request, **arguments)

        return declare(require_safe(guarded), {"GET": ability})

    return decorate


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
    return error_response(request, 404, _("This does not exist, or you may not see it."))


def server_error(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"detail": _("Something went wrong on the server. Please try again.")}, status=500)
