from triage.core.api import api_path
from triage.pipeline.translations import translate

urlpatterns = [api_path("messages/<int:pk>/translation/", "api_translation", put=translate)]
