from django.urls import path

from triage.core.api import resource
from triage.setup.gateways import gateways_api as gateways
from triage.setup.gateways import outbox_api as outbox
from triage.setup.gateways import views

urlpatterns = [
    path("gateways/", views.list_gateways, name="list"),
    path("gateways/<int:pk>/", views.show_gateway, name="show"),
    path("outbox/", views.outbox, name="outbox"),
    path(
        "api/v1/gateways/", resource(get=gateways.list_gateways, post=gateways.add_gateway), name="api_list"
    ),
    path(
        "api/v1/gateways/<int:pk>/",
        resource(get=gateways.show_gateway, patch=gateways.change_gateway, delete=gateways.remove_gateway),
        name="api_gateway",
    ),
    path("api/v1/gateways/<int:pk>/secret/", resource(post=gateways.rotate_secret), name="api_secret"),
    path(
        "api/v1/gateways/<int:pk>/credentials/",
        resource(delete=gateways.forget_credentials),
        name="api_credentials",
    ),
    path("api/v1/outbox/", resource(get=outbox.list_texts), name="api_outbox"),
    path("api/v1/outbox/counts/", resource(get=outbox.count_by_state), name="api_counts"),
    path("api/v1/outbox/cancellations/", resource(post=outbox.cancel_texts), name="api_cancel"),
    path("api/v1/outbox/dismissals/", resource(post=outbox.dismiss_texts), name="api_dismiss"),
    path("api/v1/outbox/<int:pk>/resend/", resource(post=outbox.resend_text), name="api_resend"),
]
