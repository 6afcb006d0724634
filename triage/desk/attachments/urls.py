from django.urls import path

from triage.core.api import api_path
from triage.desk.attachments import api, views

urlpatterns = [
    path("attachments/", views.waiting, name="waiting"),
    api_path("attachments/waiting/", "api_waiting", get=api.list_waiting),
    api_path("messages/<int:pk>/attachments/", "api_list", get=api.list_attachments),
    api_path("messages/<int:pk>/attachments/<int:number>/", "api_open", get=api.open_attachment),
    api_path("messages/<int:pk>/attachments/release/", "api_release", post=api.release, delete=api.withhold),
]
