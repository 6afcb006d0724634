from django.urls import path

from triage.core.api import api_path
from triage.desk.referrals import api, views

urlpatterns = [
    path("referrals/", views.received, name="received"),
    api_path("partners/", "api_partners", get=api.list_partners),
    api_path("messages/<int:pk>/referrals/", "api_made", get=api.list_made, post=api.refer),
    api_path("referrals/", "api_received", get=api.list_received),
    api_path("referrals/<int:pk>/", "api_referral", delete=api.withdraw),
    api_path("referrals/<int:pk>/answer/", "api_answer", post=api.answer),
]
