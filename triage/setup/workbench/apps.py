from django.apps import AppConfig


class WorkbenchConfig(AppConfig):
    name = "triage.setup.workbench"
