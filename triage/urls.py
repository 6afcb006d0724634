from importlib.util import find_spec

from django.apps import apps
from django.urls import include, path, re_path
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularJSONAPIView

from ingest.views import post_messages, take_hook
from triage.core.abilities import Can
from triage.core.pages import declare, public

hook = re_path(r"^hooks/(?P<gateway_id>[0-9]{1,15})(?:/(?P<secret>[^/]+))?/?$", take_hook, name="hook")

# Gateways bring their own credentials, so these routes skip sessions, CSRF and the rest of the pages'
# middleware. Each has the one HTTP method that does so, or None for all.
gateway_routes = [("POST", path("api/v1/messages/", post_messages)), (None, hook)]

urlpatterns = [
    hook,
    path("api/schema/", declare(SpectacularJSONAPIView.as_view(), {"GET": Can.SIGN_IN}), name="schema"),
    path("language/", public(set_language), name="set_language"),
    *(
        path("", include((f"{app.name}.urls", app.label)))
        for app in apps.get_app_configs()
        if app.name.startswith("triage.") and find_spec(f"{app.name}.urls")
    ),
]

handler400 = "triage.core.pages.bad_request"
handler403 = "triage.core.pages.forbidden"
handler404 = "triage.core.pages.not_found"
handler500 = "triage.core.pages.server_error"
