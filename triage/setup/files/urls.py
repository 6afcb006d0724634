from django.urls import path

from triage.core.api import resource
from triage.setup.files import api, views

urlpatterns = [
    path("imports/", views.imports, name="imports"),
    path("imports/<int:pk>/", views.one_import, name="import"),
    path("export/", views.export, name="export"),
    path("api/v1/export/", resource(get=api.export_messages), name="api_export"),
    path("api/v1/imports/", resource(get=api.list_imports, post=api.upload_file), name="api_imports"),
    path(
        "api/v1/imports/<int:pk>/", resource(get=api.get_import, delete=api.discard_import), name="api_import"
    ),
    path("api/v1/imports/<int:pk>/start/", resource(post=api.start_import), name="api_start"),
]
