from django.apps import AppConfig


class MetricsConfig(AppConfig):
    name = "triage.setup.metrics"
