from django.urls import path

from triage.analysis.discussions import api, views
from triage.core.api import resource

urlpatterns = [
    path("discussions/", views.all_chats, name="list"),
    path("discussions/<int:pk>/", views.one_chat, name="chat"),
    path("messages/<int:pk>/discussion/", views.notes, name="notes"),
    path("api/v1/chats/", resource(get=api.list_chats, post=api.upload_chats), name="api_chats"),
    path(
        "api/v1/chats/<int:pk>/",
        resource(get=api.show_chat, put=api.share_chat, delete=api.delete_chat),
        name="api_chat",
    ),
    path("api/v1/chats/<int:pk>/lines/", resource(get=api.list_lines), name="api_lines"),
    path(
        "api/v1/chats/<int:pk>/regions/",
        resource(get=api.list_regions, post=api.add_region),
        name="api_regions",
    ),
    path(
        "api/v1/regions/<int:pk>/",
        resource(patch=api.change_region, delete=api.remove_region),
        name="api_region",
    ),
    path(
        "api/v1/messages/<int:pk>/discussion/lines/", resource(get=api.list_note_lines), name="api_note_lines"
    ),
    path(
        "api/v1/messages/<int:pk>/discussion/regions/",
        resource(get=api.list_note_regions),
        name="api_note_regions",
    ),
]
