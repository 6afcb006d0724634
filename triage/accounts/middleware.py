from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from triage.accounts.models import User
from triage.accounts.two_factor import must_enrol
from triage.core.middleware import Handler
from triage.core.pages import error_response

OPEN_BEFORE_ENROLLING = ["accounts:account", "accounts:api_two_factor", "accounts:logout", "set_language"]


def require_two_factor(get_response: Handler) -> Handler:
    """Where two-factor login is required, a password alone opens only the page that sets it up."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        user = request.user
        if not (isinstance(user, User) and must_enrol(user)) or request.path in map(
            reverse, OPEN_BEFORE_ENROLLING
        ):
            return get_response(request)
        if request.path.startswith("/api/") or "HX-Request" in request.headers:
            return error_response(request, 403, _("Set up two-factor login first, on your account page."))
        return redirect("accounts:account")

    return middleware
