from django.apps import AppConfig


class FilesConfig(AppConfig):
    name = "triage.setup.files"
