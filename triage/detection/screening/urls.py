from django.urls import include, path

from triage.core.api import resource
from triage.detection.screening import api, views

one_category = [
    path("screen/", resource(get=api.show_kinds, put=api.set_kinds), name="api_kinds"),
    path("clearances/", resource(post=api.add_clearances), name="api_clearances"),
    path("examples/", resource(get=api.list_examples, post=api.add_examples), name="api_examples"),
    path("examples/preview/", resource(post=api.preview_examples), name="api_preview"),
    path("examples/<int:pk>/", resource(delete=api.remove_example), name="api_example"),
]
screen = [
    path("", resource(get=api.show_screen, put=api.set_budget), name="api_screen"),
    path("suspects/", resource(get=api.list_suspects), name="api_suspects"),
    path("reviews/", resource(post=api.review), name="api_reviews"),
    path("reviews/<slug:key>/", resource(delete=api.undo_review), name="api_review"),
    path("days/", resource(get=api.list_daily_holds), name="api_days"),
    path(
        "old-messages/",
        resource(post=api.screen_old_messages, delete=api.decline_old_messages),
        name="api_old",
    ),
    path("encoder/", resource(get=api.show_encoder, post=api.fetch_encoder), name="api_encoder"),
]

urlpatterns = [
    path("to-screen/", views.lane, name="lane"),
    path("screen/", views.settings, name="settings"),
    path("screen/encoder/", views.encoder, name="encoder"),
    path("screen/categories/<str:slug>/", views.examples, name="examples"),
    path("api/v1/categories/<str:slug>/", include(one_category)),
    path("api/v1/screen/", include(screen)),
]
