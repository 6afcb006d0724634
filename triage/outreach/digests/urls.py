from django.urls import path

from triage.core.api import api_path
from triage.outreach.digests import api, views

urlpatterns = [
    path("digests/", views.digests, name="digests"),
    path("digests/<int:pk>/", views.digest, name="digest"),
    path("digests/stop/<slug:token>/", views.unsubscribe, name="unsubscribe"),
    api_path("digests/", "api_digests", get=api.list_digests, post=api.add_digest),
    api_path("digests/account/", "api_account", get=api.show_account),
    api_path("digests/retry/", "api_retry", post=api.retry_digests),
    api_path("digests/<int:pk>/", "api_digest", patch=api.change_digest, delete=api.remove_digest),
    api_path("digests/<int:pk>/preview/", "api_preview", get=api.preview_digest),
    api_path("digest-imports/", "api_imports", post=api.import_officers),
]
