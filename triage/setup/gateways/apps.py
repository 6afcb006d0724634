from django.apps import AppConfig


class GatewaysConfig(AppConfig):
    name = "triage.setup.gateways"
