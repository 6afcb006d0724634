from django.apps import AppConfig


class InboxConfig(AppConfig):
    name = "triage.desk.inbox"
