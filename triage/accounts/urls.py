from django.contrib.auth.views import LogoutView
from django.urls import path

from triage.accounts import api, views
from triage.core.api import api_path
from triage.core.pages import public

urlpatterns = [
    path("login/", views.login, name="login"),
    path("login/code/", views.second_step, name="code"),
    path("join/<int:pk>/<slug:token>/", views.join, name="join"),
    path("logout/", public(LogoutView.as_view()), name="logout"),
    path("account/", views.account, name="account"),
    api_path("account/", "api_account", get=api.show_account, patch=api.change_account),
    api_path("account/password/", "api_password", post=api.change_password),
    api_path("account/two-factor/", "api_two_factor", get=api.offer_two_factor, post=api.turn_on_two_factor),
    api_path("account/two-factor/off/", "api_two_factor_off", post=api.turn_off_two_factor),
    api_path("account/recovery-codes/", "api_recovery_codes", post=api.renew_recovery_codes),
    api_path("tokens/", "api_tokens", get=api.list_tokens, post=api.add_token),
    api_path("tokens/<int:pk>/", "api_token", delete=api.revoke_token),
]
