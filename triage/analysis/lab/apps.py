from django.apps import AppConfig


class LabConfig(AppConfig):
    name = "triage.analysis.lab"
