from django.apps import AppConfig


class PipelineConfig(AppConfig):
    name = "triage.pipeline"
