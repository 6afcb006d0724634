from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "triage.accounts"
