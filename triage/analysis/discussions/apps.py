from django.apps import AppConfig


class DiscussionsConfig(AppConfig):
    name = "triage.analysis.discussions"
