from django.contrib.auth.views import LogoutView
from django.urls import path

from triage.accounts import api, views
from triage.core.api import resource
from triage.core.pages import public

urlpatterns = [
    path("login/", views.login, name="login"),
    path("login/code/", views.second_step, name="code"),
    path("logout/", public(LogoutView.as_view()), name="logout"),
    path("account/", views.account, name="account"),
    path("api/v1/account/password/", resource(post=api.change_password), name="api_password"),
    path(
        "api/v1/account/two-factor/",
        resource(get=api.offer_two_factor, post=api.turn_on_two_factor),
        name="api_two_factor",
    ),
    path("api/v1/account/two-factor/off/", resource(post=api.turn_off_two_factor), name="api_two_factor_off"),
    path(
        "api/v1/account/recovery-codes/", resource(post=api.renew_recovery_codes), name="api_recovery_codes"
    ),
    path("api/v1/tokens/", resource(get=api.list_tokens, post=api.add_token), name="api_tokens"),
    path("api/v1/tokens/<int:pk>/", resource(delete=api.revoke_token), name="api_token"),
]
