from django.apps import AppConfig


class InsightsConfig(AppConfig):
    name = "triage.analysis.insights"
