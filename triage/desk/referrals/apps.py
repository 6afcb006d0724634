from django.apps import AppConfig


class ReferralsConfig(AppConfig):
    name = "triage.desk.referrals"
