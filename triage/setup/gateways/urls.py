from django.urls import path

from triage.core.api import api_path
from triage.setup.gateways import gateways_api as gateways
from triage.setup.gateways import outbox_api as outbox
from triage.setup.gateways import views

urlpatterns = [
    path("gateways/", views.list_gateways, name="list"),
    path("gateways/<int:pk>/", views.show_gateway, name="show"),
    path("outbox/", views.outbox, name="outbox"),
    api_path("gateways/", "api_list", get=gateways.list_gateways, post=gateways.add_gateway),
    api_path(
        "gateways/<int:pk>/",
        "api_gateway",
        get=gateways.show_gateway,
        patch=gateways.change_gateway,
        delete=gateways.remove_gateway,
    ),
    api_path("gateways/<int:pk>/secret/", "api_secret", post=gateways.rotate_secret),
    api_path("gateways/<int:pk>/credentials/", "api_credentials", delete=gateways.forget_credentials),
    api_path("outbox/", "api_outbox", get=outbox.list_texts),
    api_path("outbox/counts/", "api_counts", get=outbox.count_by_state),
    api_path("outbox/cancellations/", "api_cancel", post=outbox.cancel_texts),
    api_path("outbox/dismissals/", "api_dismiss", post=outbox.dismiss_texts),
    api_path("outbox/<int:pk>/resend/", "api_resend", post=outbox.resend_text),
]
