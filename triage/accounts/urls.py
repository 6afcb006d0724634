from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from triage.core.pages import public

urlpatterns = [
    path("login/", public(LoginView.as_view(template_name="accounts/login.html")), name="login"),
    path("logout/", public(LogoutView.as_view()), name="logout"),
]
