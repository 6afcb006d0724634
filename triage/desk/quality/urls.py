from django.urls import path

from triage.core.api import api_path
from triage.desk.quality import api, views

urlpatterns = [
    path("missing/", views.overview, name="overview"),
    path("missing/review/", views.review, name="review"),
    path("teach/<str:slug>/", views.teach, name="teach"),
    api_path("missed/", "api_missed", get=api.list_missed),
    api_path("sample/", "api_sample", get=api.list_draws, post=api.draw_sample),
    api_path("sample/<int:pk>/", "api_draw", post=api.review_draw, delete=api.withdraw_review),
    api_path("categories/<str:slug>/lessons/", "api_lessons", get=api.list_lessons),
]
