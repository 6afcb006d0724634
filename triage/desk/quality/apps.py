from django.apps import AppConfig


class QualityConfig(AppConfig):
    name = "triage.desk.quality"
