from django.urls import path

from triage.analysis.insights import api, views
from triage.core.api import resource

urlpatterns = [
    path("insights/", views.insights, name="insights"),
    path("insights/report/", views.report, name="report"),
    path("api/v1/insights/", resource(get=api.show_insights), name="api_insights"),
    path("api/v1/insights/report/", resource(get=api.show_situation_report), name="api_report"),
]
