from django.urls import include, path

from triage.core.api import resource
from triage.governance.protection import api, views

one_message = [
    path("sender/", resource(get=api.show_sender, delete=api.erase_sender_of_message), name="api_sender"),
    path("sender/number/", resource(post=api.reveal_number), name="api_number"),
    path("sender/contact-rule/", resource(put=api.set_contact_rule), name="api_contact_rule"),
    path("sender/block/", resource(post=api.block_sender, delete=api.unblock_sender), name="api_block"),
    path("bars/", resource(get=api.list_bars, post=api.add_bar), name="api_bars"),
    path("redactions/", resource(post=api.redact), name="api_redactions"),
]

urlpatterns = [
    path("data-protection/", views.data_protection, name="data_protection"),
    path("api/v1/messages/<int:pk>/", include(one_message)),
    path("api/v1/bars/<int:pk>/", resource(delete=api.lift_bar), name="api_bar"),
    path("api/v1/erasures/", resource(post=api.erase_number), name="api_erasures"),
    path("api/v1/erasures/preview/", resource(post=api.preview_erasure), name="api_erasure_preview"),
    path("api/v1/retention/", resource(get=api.show_retention, put=api.set_retention), name="api_retention"),
    path(
        "api/v1/retention/run/",
        resource(get=api.show_waiting_run, post=api.confirm_run),
        name="api_retention_run",
    ),
    path("api/v1/retention/preview/", resource(post=api.preview_retention), name="api_retention_preview"),
]
