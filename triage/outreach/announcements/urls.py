from django.urls import path

from triage.core.api import resource
from triage.outreach.announcements import api, views

urlpatterns = [
    path("announcements/", views.announcements, name="announcements"),
    path("groups/", views.groups, name="groups"),
    path("groups/<int:pk>/", views.group, name="group"),
    path("api/v1/groups/", resource(get=api.list_groups, post=api.add_group), name="api_groups"),
    path("api/v1/groups/<int:pk>/", resource(delete=api.remove_group), name="api_group"),
    path(
        "api/v1/groups/<int:pk>/members/",
        resource(get=api.list_members, post=api.add_members),
        name="api_members",
    ),
    path("api/v1/groups/<int:pk>/removals/", resource(post=api.remove_members), name="api_removals"),
    path("api/v1/memberships/<int:pk>/", resource(delete=api.remove_member), name="api_membership"),
    path(
        "api/v1/announcements/",
        resource(get=api.list_announcements, post=api.post_announcement),
        name="api_announcements",
    ),
    path("api/v1/announcements/preview/", resource(post=api.preview_announcement), name="api_preview"),
    path(
        "api/v1/announcements/policy/", resource(get=api.show_policy, put=api.set_policy), name="api_policy"
    ),
]
