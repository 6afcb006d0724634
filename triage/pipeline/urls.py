from django.urls import path

from triage.core.api import resource
from triage.pipeline.translations import translate

urlpatterns = [path("api/v1/messages/<int:pk>/translation/", resource(put=translate), name="api_translation")]
