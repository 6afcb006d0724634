from django.urls import path

from triage.core.api import api_path
from triage.desk.replies import api, views

urlpatterns = [
    path("reply-templates/", views.templates, name="templates"),
    api_path("segments/", "api_segments", post=api.count_cost),
    api_path("messages/<int:pk>/replies/", "api_replies", post=api.reply),
    api_path("messages/<int:pk>/conversation/", "api_conversation", get=api.show_conversation),
    api_path("messages/<int:pk>/templates/", "api_suggestions", get=api.suggest_templates),
    api_path("bulk-replies/", "api_bulk", post=api.bulk_reply),
    api_path("bulk-replies/preview/", "api_bulk_preview", post=api.preview_bulk_reply),
    api_path("reply-templates/", "api_templates", get=api.list_templates, post=api.add_template),
    api_path(
        "reply-templates/<int:pk>/", "api_template", put=api.change_template, delete=api.remove_template
    ),
    api_path("reply-templates/import/", "api_import", post=api.import_template_file),
    api_path(
        "acknowledgement/", "api_acknowledgement", get=api.show_acknowledgement, put=api.set_acknowledgement
    ),
]
