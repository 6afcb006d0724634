from django.urls import path

from triage.setup.metrics import views

urlpatterns = [path("metrics", views.metrics, name="metrics")]
