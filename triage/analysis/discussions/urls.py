from django.urls import path

from triage.analysis.discussions import api, views
from triage.core.api import api_path

urlpatterns = [
    path("discussions/", views.all_chats, name="list"),
    path("discussions/<int:pk>/", views.one_chat, name="chat"),
    path("messages/<int:pk>/discussion/", views.notes, name="notes"),
    api_path("chats/", "api_chats", get=api.list_chats, post=api.upload_chats),
    api_path("chats/<int:pk>/", "api_chat", get=api.show_chat, put=api.share_chat, delete=api.delete_chat),
    api_path("chats/<int:pk>/lines/", "api_lines", get=api.list_lines),
    api_path("chats/<int:pk>/regions/", "api_regions", get=api.list_regions, post=api.add_region),
    api_path("regions/<int:pk>/", "api_region", patch=api.change_region, delete=api.remove_region),
    api_path("messages/<int:pk>/discussion/lines/", "api_note_lines", get=api.list_note_lines),
    api_path("messages/<int:pk>/discussion/regions/", "api_note_regions", get=api.list_note_regions),
]
