from django.urls import path

from triage.core.api import resource
from triage.desk.quality import api, views

urlpatterns = [
    path("missing/", views.overview, name="overview"),
    path("missing/review/", views.review, name="review"),
    path("teach/<str:slug>/", views.teach, name="teach"),
    path("api/v1/missed/", resource(get=api.list_missed), name="api_missed"),
    path("api/v1/sample/", resource(get=api.list_draws, post=api.draw_sample), name="api_sample"),
    path(
        "api/v1/sample/<int:pk>/", resource(post=api.review_draw, delete=api.withdraw_review), name="api_draw"
    ),
    path("api/v1/categories/<str:slug>/lessons/", resource(get=api.list_lessons), name="api_lessons"),
]
