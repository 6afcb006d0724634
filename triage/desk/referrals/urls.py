from django.urls import path

from triage.core.api import api_path
from triage.desk.referrals import api, views

urlpatterns = [
    path("referrals/", views.received, name="received"),
    path("referrals/<int:pk>/", views.one_referral, name="one"),
    api_path("partners/", "api_partners", get=api.list_partners),
    api_path("messages/<int:pk>/referrals/", "api_made", get=api.list_made, post=api.refer),
    api_path("referrals/", "api_received", get=api.list_received),
    api_path("referrals/<int:pk>/", "api_referral", delete=api.withdraw),
    api_path("referrals/<int:pk>/answer/", "api_answer", post=api.answer),
    api_path("referrals/<int:pk>/progress/", "api_progress", post=api.report_progress),
    api_path("referrals/<int:pk>/outcome/", "api_finish", post=api.finish),
    api_path("referrals/<int:pk>/notes/", "api_notes", post=api.write_to_partner),
    api_path("referrals/<int:pk>/follow-ups/", "api_follow_ups", put=api.share_follow_ups),
    api_path("bulk-referrals/", "api_bulk", post=api.refer_many),
]
