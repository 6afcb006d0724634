from django.urls import path

from triage.categories import views

urlpatterns = [path("healthz", views.healthz, name="healthz")]
