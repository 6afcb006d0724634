from django.urls import path

from triage.core.api import api_path
from triage.detection.places import api, views

urlpatterns = [
    path("places/", views.places, name="places"),
    path("places/<int:pk>/", views.place, name="place"),
    path("places/suggestions/", views.suggestions, name="suggestions"),
    api_path("places/", "api_places", get=api.list_places, post=api.add_place),
    api_path("places/<int:pk>/", "api_place", get=api.show_place, delete=api.remove_place),
    api_path("places/<int:pk>/spellings/", "api_spellings", post=api.set_place_spelling),
    api_path("place-spellings/<int:pk>/", "api_spelling", delete=api.remove_place_spelling),
    api_path("place-imports/", "api_imports", post=api.import_gazetteer),
    api_path("messages/<int:pk>/place/", "api_message_place", put=api.set_message_place),
]
