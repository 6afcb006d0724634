from django.urls import path

from triage.core.api import api_path
from triage.detection.alerts import api, views

urlpatterns = [
    path("urgency/", views.urgency, name="urgency"),
    path("rota/", views.rota_page, name="rota"),
    path("my-alerts/", views.mine, name="mine"),
    path("a/<int:pk>/", views.notification, name="notification"),  # Short, to fit one SMS.
    api_path("urgency/", "api_urgency", get=api.show_urgency, put=api.set_threshold),
    api_path("escalation/", "api_escalation", get=api.show_escalation, put=api.set_escalation),
    api_path("shifts/", "api_shifts", get=api.list_shifts, post=api.add_shift),
    api_path("shifts/<int:pk>/", "api_shift", delete=api.remove_shift),
    api_path("responders/", "api_responders", get=api.list_responders),
    api_path("responders/<int:pk>/", "api_responder", patch=api.set_contact),
    api_path("responders/<int:pk>/test/", "api_test_responder", post=api.test_responder),
    api_path("webhooks/", "api_webhooks", get=api.list_webhooks, post=api.add_webhook),
    api_path("webhooks/<int:pk>/", "api_webhook", delete=api.remove_webhook),
    api_path("webhooks/<int:pk>/test/", "api_test_webhook", post=api.test_webhook),
    api_path("notifications/", "api_notifications", get=api.list_notifications),
    api_path(
        "notifications/<int:pk>/acknowledgement/",
        "api_acknowledge_notification",
        post=api.acknowledge_notification,
    ),
    api_path("alerts/", "api_alerts", get=api.list_alerts),
    api_path("alerts/<int:pk>/acknowledgement/", "api_acknowledge", post=api.acknowledge_alert),
]
