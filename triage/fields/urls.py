from django.urls import path

from triage.core.api import api_path
from triage.fields import api, views

urlpatterns = [
    path("fields/", views.fields, name="fields"),
    api_path("fields/", "api_fields", get=api.list_fields, post=api.add_field),
    api_path("fields/<str:field>/", "api_field", patch=api.change_field, delete=api.remove_field),
]
