from django.urls import path

from triage.core.api import resource
from triage.governance.team import api, views

urlpatterns = [
    path("team/", views.team, name="team"),
    path("team/new/", views.new_person, name="new_person"),
    path("team/<int:pk>/", views.person, name="person"),
    path("access-notices/", views.access_notices, name="notices"),
    path("audit/", views.audit_log, name="audit"),
    path("api/v1/users/", resource(get=api.list_people, post=api.add_person), name="api_people"),
    path("api/v1/users/<int:pk>/", resource(put=api.change_person), name="api_person"),
    path(
        "api/v1/users/<int:pk>/closure/",
        resource(post=api.close_account, delete=api.reopen_account),
        name="api_closure",
    ),
    path("api/v1/users/<int:pk>/password/", resource(post=api.reset_password), name="api_password"),
    path(
        "api/v1/users/<int:pk>/two-factor/", resource(delete=api.reset_second_factor), name="api_two_factor"
    ),
    path("api/v1/teams/", resource(get=api.list_teams, post=api.add_team), name="api_teams"),
    path("api/v1/teams/<int:pk>/", resource(put=api.rename_team, delete=api.remove_team), name="api_team"),
    path(
        "api/v1/organisation/",
        resource(get=api.show_organisation, patch=api.change_organisation),
        name="api_organisation",
    ),
    path("api/v1/access-notices/", resource(get=api.list_access_notices), name="api_notices"),
    path("api/v1/access-notices/<int:pk>/", resource(delete=api.dismiss_access_notice), name="api_notice"),
    path("api/v1/audit/", resource(get=api.list_audit_events), name="api_audit"),
]
