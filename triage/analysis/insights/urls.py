from django.urls import path

from triage.analysis.insights import api, views
from triage.core.api import api_path

urlpatterns = [
    path("insights/", views.insights, name="insights"),
    path("insights/report/", views.report, name="report"),
    api_path("insights/", "api_insights", get=api.show_insights),
    api_path("insights/report/", "api_report", get=api.show_situation_report),
    api_path("insights/download/", "api_download", get=api.download_chart),
    api_path("counts/", "api_counts", get=api.list_counts),
]
