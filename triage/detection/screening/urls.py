from django.urls import path

from triage.core.api import api_path
from triage.detection.screening import api, views

urlpatterns = [
    path("to-screen/", views.lane, name="lane"),
    path("screen/", views.settings, name="settings"),
    path("screen/encoder/", views.encoder, name="encoder"),
    path("screen/categories/<str:slug>/", views.examples, name="examples"),
    api_path("categories/<str:slug>/screen/", "api_kinds", get=api.show_kinds, put=api.set_kinds),
    api_path("categories/<str:slug>/clearances/", "api_clearances", post=api.add_clearances),
    api_path("categories/<str:slug>/examples/", "api_examples", get=api.list_examples, post=api.add_examples),
    api_path("categories/<str:slug>/examples/preview/", "api_preview", post=api.preview_examples),
    api_path("categories/<str:slug>/examples/<int:pk>/", "api_example", delete=api.remove_example),
    api_path("screen/", "api_screen", get=api.show_screen, put=api.set_budget),
    api_path("screen/suspects/", "api_suspects", get=api.list_suspects),
    api_path("screen/reviews/", "api_reviews", post=api.review),
    api_path("screen/reviews/<slug:key>/", "api_review", delete=api.undo_review),
    api_path("screen/days/", "api_days", get=api.list_daily_holds),
    api_path(
        "screen/old-messages/", "api_old", post=api.screen_old_messages, delete=api.decline_old_messages
    ),
    api_path("screen/encoder/", "api_encoder", get=api.show_encoder, post=api.fetch_encoder),
]
