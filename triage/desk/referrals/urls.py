from django.urls import path

from triage.core.api import resource
from triage.desk.referrals import api, views

urlpatterns = [
    path("referrals/", views.received, name="received"),
    path("api/v1/partners/", resource(get=api.list_partners), name="api_partners"),
    path("api/v1/messages/<int:pk>/referrals/", resource(get=api.list_made, post=api.refer), name="api_made"),
    path("api/v1/referrals/", resource(get=api.list_received), name="api_received"),
    path("api/v1/referrals/<int:pk>/", resource(delete=api.withdraw), name="api_referral"),
    path("api/v1/referrals/<int:pk>/answer/", resource(post=api.answer), name="api_answer"),
]
