from django.apps import AppConfig


class ProtectionConfig(AppConfig):
    name = "triage.governance.protection"
