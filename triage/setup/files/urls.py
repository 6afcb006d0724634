from django.urls import path

from triage.core.api import api_path
from triage.setup.files import api, views

urlpatterns = [
    path("imports/", views.imports, name="imports"),
    path("imports/<int:pk>/", views.one_import, name="import"),
    path("export/", views.export, name="export"),
    api_path("export/", "api_export", get=api.export_messages),
    api_path("imports/", "api_imports", get=api.list_imports, post=api.upload_file),
    api_path("imports/<int:pk>/", "api_import", get=api.get_import, delete=api.discard_import),
    api_path("imports/<int:pk>/start/", "api_start", post=api.start_import),
    api_path("imports/<int:pk>/preview/", "api_preview", post=api.preview_import),
    api_path("imports/<int:pk>/undo/", "api_undo", get=api.preview_undo, post=api.undo_import),
]
