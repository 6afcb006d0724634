from django.urls import path

from triage.core.api import api_path
from triage.outreach.announcements import api, views
from triage.outreach.announcements.mailings.api import retry_mailing, show_mailing

urlpatterns = [
    path("announcements/", views.announcements, name="announcements"),
    path("groups/", views.groups, name="groups"),
    path("groups/from-view/", views.from_view, name="from_view"),
    path("groups/<int:pk>/", views.group, name="group"),
    path("mailings/<int:pk>/", views.account, name="account"),
    api_path("groups/", "api_groups", get=api.list_groups, post=api.add_group),
    api_path("groups/from-view/", "api_from_view", get=api.count_view, post=api.add_from_view),
    api_path("groups/<int:pk>/", "api_group", delete=api.remove_group),
    api_path("groups/<int:pk>/members/", "api_members", get=api.list_members, post=api.add_members),
    api_path("groups/<int:pk>/removals/", "api_removals", post=api.remove_members),
    api_path("memberships/<int:pk>/", "api_membership", delete=api.remove_member),
    api_path("announcements/", "api_announcements", get=api.list_announcements, post=api.post_announcement),
    api_path("announcements/preview/", "api_preview", post=api.preview_announcement),
    api_path("announcements/policy/", "api_policy", get=api.show_policy, put=api.set_policy),
    api_path("mailings/<int:pk>/", "api_mailing", get=show_mailing),
    api_path("mailings/<int:pk>/retry/", "api_retry", post=retry_mailing),
]
