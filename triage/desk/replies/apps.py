from django.apps import AppConfig


class RepliesConfig(AppConfig):
    name = "triage.desk.replies"
