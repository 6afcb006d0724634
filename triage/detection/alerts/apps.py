from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "triage.detection.alerts"
