from django.apps import AppConfig


class PollsConfig(AppConfig):
    name = "triage.outreach.polls"
