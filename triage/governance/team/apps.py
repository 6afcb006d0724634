from django.apps import AppConfig


class TeamConfig(AppConfig):
    name = "triage.governance.team"
