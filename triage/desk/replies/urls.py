from django.urls import path

from triage.core.api import resource
from triage.desk.replies import api, views

urlpatterns = [
    path("reply-templates/", views.templates, name="templates"),
    path("api/v1/segments/", resource(post=api.count_cost), name="api_segments"),
    path("api/v1/messages/<int:pk>/replies/", resource(post=api.reply), name="api_replies"),
    path(
        "api/v1/messages/<int:pk>/conversation/", resource(get=api.show_conversation), name="api_conversation"
    ),
    path("api/v1/messages/<int:pk>/templates/", resource(get=api.suggest_templates), name="api_suggestions"),
    path("api/v1/bulk-replies/", resource(post=api.bulk_reply), name="api_bulk"),
    path("api/v1/bulk-replies/preview/", resource(post=api.preview_bulk_reply), name="api_bulk_preview"),
    path(
        "api/v1/reply-templates/",
        resource(get=api.list_templates, post=api.add_template),
        name="api_templates",
    ),
    path("api/v1/reply-templates/<int:pk>/", resource(delete=api.remove_template), name="api_template"),
    path(
        "api/v1/acknowledgement/",
        resource(get=api.show_acknowledgement, put=api.set_acknowledgement),
        name="api_acknowledgement",
    ),
]
