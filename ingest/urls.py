from django.urls import re_path

from ingest.views import take_hook

urlpatterns = [
    re_path(r"^hooks/(?P<gateway_id>[0-9]{1,15})(?:/(?P<secret>[^/]+))?/?$", take_hook, name="hook"),
]
