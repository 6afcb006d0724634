from django.urls import path

from triage.core.api import api_path
from triage.governance.protection import api, views

urlpatterns = [
    path("data-protection/", views.data_protection, name="data_protection"),
    api_path(
        "messages/<int:pk>/sender/", "api_sender", get=api.show_sender, delete=api.erase_sender_of_message
    ),
    api_path("messages/<int:pk>/sender/number/", "api_number", post=api.reveal_number),
    api_path("messages/<int:pk>/sender/contact-rule/", "api_contact_rule", put=api.set_contact_rule),
    api_path(
        "messages/<int:pk>/sender/block/", "api_block", post=api.block_sender, delete=api.unblock_sender
    ),
    api_path("messages/<int:pk>/bars/", "api_bars", get=api.list_bars, post=api.add_bar),
    api_path("messages/<int:pk>/redactions/", "api_redactions", post=api.redact),
    api_path("messages/<int:pk>/removals/", "api_removals", post=api.remove_attachment),
    api_path("bars/<int:pk>/", "api_bar", delete=api.lift_bar),
    api_path("erasures/", "api_erasures", post=api.erase_number),
    api_path("erasures/preview/", "api_erasure_preview", post=api.preview_erasure),
    api_path("retention/", "api_retention", get=api.show_retention, put=api.set_retention),
    api_path("retention/run/", "api_retention_run", get=api.show_waiting_run, post=api.confirm_run),
    api_path("retention/preview/", "api_retention_preview", post=api.preview_retention),
]
