from django.urls import path

from triage.core.api import api_path
from triage.governance.team import api, views

urlpatterns = [
    path("team/", views.team, name="team"),
    path("team/new/", views.new_person, name="new_person"),
    path("team/<int:pk>/", views.person, name="person"),
    path("regional-settings/", views.regional_settings, name="regional"),
    path("access-notices/", views.access_notices, name="notices"),
    path("audit/", views.audit_log, name="audit"),
    api_path("users/", "api_people", get=api.list_people, post=api.add_person),
    api_path("users/<int:pk>/", "api_person", put=api.change_person),
    api_path("users/<int:pk>/closure/", "api_closure", post=api.close_account, delete=api.reopen_account),
    api_path("users/<int:pk>/password/", "api_password", post=api.reset_password),
    api_path("users/<int:pk>/invitation/", "api_invitation", post=api.invite_again),
    api_path("users/<int:pk>/two-factor/", "api_two_factor", delete=api.reset_second_factor),
    api_path("invitations/", "api_invitations", post=api.invite_person),
    api_path("teams/", "api_teams", get=api.list_teams, post=api.add_team),
    api_path("teams/<int:pk>/", "api_team", put=api.rename_team, delete=api.remove_team),
    api_path("organisation/", "api_organisation", get=api.show_organisation, patch=api.change_organisation),
    api_path(
        "regional-settings/",
        "api_regional",
        get=api.show_regional_settings,
        patch=api.change_regional_settings,
    ),
    api_path("access-notices/", "api_notices", get=api.list_access_notices),
    api_path("access-notices/<int:pk>/", "api_notice", delete=api.dismiss_access_notice),
    api_path("audit/", "api_audit", get=api.list_audit_events),
]
