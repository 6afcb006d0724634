from importlib.util import find_spec

from django.apps import apps
from django.urls import include, path
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularJSONAPIView

from triage.core.abilities import Can
from triage.core.pages import declare, public

urlpatterns = [
    path("api/schema/", declare(SpectacularJSONAPIView.as_view(), {"GET": Can.SIGN_IN}), name="schema"),
    path("language/", public(set_language), name="set_language"),
    *(
        path("", include((f"{app.name}.urls", app.label)))
        for app in apps.get_app_configs()
        if app.name.startswith(("triage.", "ingest")) and find_spec(f"{app.name}.urls")
    ),
]

handler400 = "triage.core.pages.bad_request"
handler403 = "triage.core.pages.forbidden"
handler404 = "triage.core.pages.not_found"
handler500 = "triage.core.pages.server_error"
