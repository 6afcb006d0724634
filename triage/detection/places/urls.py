from django.urls import path

from triage.core.api import resource
from triage.detection.places import api, views

urlpatterns = [
    path("places/", views.places, name="places"),
    path("places/<int:pk>/", views.place, name="place"),
    path("places/suggestions/", views.suggestions, name="suggestions"),
    path("api/v1/places/", resource(get=api.list_places, post=api.add_place), name="api_places"),
    path("api/v1/places/<int:pk>/", resource(get=api.show_place, delete=api.remove_place), name="api_place"),
    path("api/v1/places/<int:pk>/spellings/", resource(post=api.set_place_spelling), name="api_spellings"),
    path("api/v1/place-spellings/<int:pk>/", resource(delete=api.remove_place_spelling), name="api_spelling"),
    path("api/v1/place-imports/", resource(post=api.import_gazetteer), name="api_imports"),
    path("api/v1/messages/<int:pk>/place/", resource(put=api.set_message_place), name="api_message_place"),
]
