from django.apps import AppConfig


class PlacesConfig(AppConfig):
    name = "triage.detection.places"
