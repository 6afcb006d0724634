from django.apps import AppConfig


class BackupsConfig(AppConfig):
    name = "triage.setup.backups"
