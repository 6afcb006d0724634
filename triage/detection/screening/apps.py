from django.apps import AppConfig


class ScreeningConfig(AppConfig):
    name = "triage.detection.screening"
