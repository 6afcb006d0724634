from django.urls import path

from triage.core.api import resource
from triage.outreach.digests import api, views

urlpatterns = [
    path("digests/", views.digests, name="digests"),
    path("digests/<int:pk>/", views.digest, name="digest"),
    path("digests/stop/<slug:token>/", views.unsubscribe, name="unsubscribe"),
    path("api/v1/digests/", resource(get=api.list_digests, post=api.add_digest), name="api_digests"),
    path(
        "api/v1/digests/<int:pk>/",
        resource(patch=api.change_digest, delete=api.remove_digest),
        name="api_digest",
    ),
    path("api/v1/digests/<int:pk>/preview/", resource(get=api.preview_digest), name="api_preview"),
    path("api/v1/digest-imports/", resource(post=api.import_officers), name="api_imports"),
]
