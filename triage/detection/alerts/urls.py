from django.urls import path

from triage.core.api import resource
from triage.detection.alerts import api, views

urlpatterns = [
    path("urgency/", views.urgency, name="urgency"),
    path("rota/", views.rota_page, name="rota"),
    path("my-alerts/", views.mine, name="mine"),
    path("a/<int:pk>/", views.notification, name="notification"),  # Short, to fit one SMS.
    path("api/v1/urgency/", resource(get=api.show_urgency, put=api.set_threshold), name="api_urgency"),
    path(
        "api/v1/escalation/", resource(get=api.show_escalation, put=api.set_escalation), name="api_escalation"
    ),
    path("api/v1/shifts/", resource(get=api.list_shifts, post=api.add_shift), name="api_shifts"),
    path("api/v1/shifts/<int:pk>/", resource(delete=api.remove_shift), name="api_shift"),
    path("api/v1/responders/", resource(get=api.list_responders), name="api_responders"),
    path("api/v1/responders/<int:pk>/", resource(patch=api.set_contact), name="api_responder"),
    path("api/v1/responders/<int:pk>/test/", resource(post=api.test_responder), name="api_test_responder"),
    path("api/v1/webhooks/", resource(get=api.list_webhooks, post=api.add_webhook), name="api_webhooks"),
    path("api/v1/webhooks/<int:pk>/", resource(delete=api.remove_webhook), name="api_webhook"),
    path("api/v1/webhooks/<int:pk>/test/", resource(post=api.test_webhook), name="api_test_webhook"),
    path("api/v1/notifications/", resource(get=api.list_notifications), name="api_notifications"),
    path(
        "api/v1/notifications/<int:pk>/acknowledgement/",
        resource(post=api.acknowledge_notification),
        name="api_acknowledge_notification",
    ),
    path("api/v1/alerts/", resource(get=api.list_alerts), name="api_alerts"),
    path(
        "api/v1/alerts/<int:pk>/acknowledgement/",
        resource(post=api.acknowledge_alert),
        name="api_acknowledge",
    ),
]
