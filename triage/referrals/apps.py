from django.apps import AppConfig


class ReferralsConfig(AppConfig):
    name = "triage.referrals"
