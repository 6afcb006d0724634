"""Request types for views that have checked the login, so that `request.user` is a `User`."""

from django.http import HttpRequest
from rest_framework.request import Request

from triage.accounts.models import User


class PageRequest(HttpRequest):
    user: User


class ApiRequest(Request):
    user: User
