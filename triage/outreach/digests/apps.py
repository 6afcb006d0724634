from django.apps import AppConfig


class DigestsConfig(AppConfig):
    name = "triage.outreach.digests"
