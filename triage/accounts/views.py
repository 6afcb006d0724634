"""Logging in, in one step or two, joining by a link, and a person's own account page."""

import time

from django import forms
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from lexicons.errors import InputError
from triage.accounts import two_factor
from triage.accounts.audit import audit
from triage.accounts.invitations import accept_invitation, invited_user
from triage.accounts.login_limits import remember_login
from triage.accounts.models import Organisation, User
from triage.accounts.passwords import LONGEST_PASSWORD, user_with
from triage.accounts.requests import PageRequest
from triage.core.abilities import Can
from triage.core.pages import page, public

HALFWAY = "awaiting_code"
SECONDS_FOR_CODE = 600


class PasswordForm(forms.Form):
    password = forms.CharField(max_length=LONGEST_PASSWORD, strip=False)


class LoginForm(PasswordForm):
    username = forms.CharField(max_length=80)


@public
@require_http_methods(["GET", "HEAD", "POST"])
def login(request: HttpRequest) -> HttpResponse:
    target = request.POST.get("next") or request.GET.get("next", "")
    if not (target.startswith("/") and url_has_allowed_host_and_scheme(target, None)):
        target = settings.LOGIN_REDIRECT_URL
    username, error = request.POST.get("username") or request.POST.get("login", ""), None
    if request.method == "POST":
        try:
            return _take_password(request, username, target)
        except InputError as refusal:
            error = refusal
    context = {"organisation": Organisation.load(), "has_users": User.objects.exists()}
    return render(
        request, "accounts/login.html", context | {"next": target, "username": username, "error": error}
    )


def _take_password(request: HttpRequest, username: str, target: str) -> HttpResponse:
    form = LoginForm({"username": username, "password": request.POST.get("password")})
    user = user_with(request, **form.cleaned_data) if form.is_valid() else None
    if user is None:
        raise InputError(_("The username or the password is wrong."))
    return _after_password(request, user, target)


@public
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    """Only a POST uses the link up, since chat apps open links to preview them."""
    user, error = invited_user(pk, token), None
    if user and request.method == "POST":
        try:
            if accept_invitation(user, _chosen_password(request)):
                return _after_password(request, user, settings.LOGIN_REDIRECT_URL)
            user = None
        except InputError as refusal:
            error = refusal
    context = {"invited": user, "error": error, "organisation": Organisation.load()}
    return render(request, "accounts/join.html", context, status=200 if user else 404)


def _chosen_password(request: HttpRequest) -> str:
    form = PasswordForm(request.POST)
    if not form.is_valid():
        raise InputError(str(form.errors["password"][0]))
    if form.cleaned_data["password"] != request.POST.get("again"):
        raise InputError(_("The two passwords differ. Type them again."))
    return form.cleaned_data["password"]


def _after_password(request: HttpRequest, user: User, target: str) -> HttpResponse:
    if not two_factor.is_enrolled(user):
        return _admit(request, user, target)
    auth.logout(request)
    request.session[HALFWAY] = {
        "user": user.pk,
        "password": user.get_session_auth_hash(),
        "until": time.time() + SECONDS_FOR_CODE,
        "next": target,
    }
    return redirect("accounts:code")


@public
@require_http_methods(["GET", "HEAD", "POST"])
def second_step(request: HttpRequest) -> HttpResponse:
    halfway = request.session.get(HALFWAY)
    user = halfway and User.objects.filter(pk=halfway["user"], is_active=True).first()
    if (
        not (halfway and user)
        or halfway["until"] < time.time()
        or halfway["password"] != user.get_session_auth_hash()
    ):
        return redirect("accounts:login")
    error = None
    if request.method == "POST":
        try:
            two_factor.check_code(user, request.POST.get("code", ""))
            return _admit(request, user, request.session.pop(HALFWAY)["next"])
        except InputError as refusal:
            error = refusal
    return render(request, "accounts/code.html", {"error": error})


def _admit(request: HttpRequest, user: User, target: str) -> HttpResponse:
    auth.login(request, user)
    audit(user, "logged in")
    response = redirect(target)
    remember_login(request, response, user)
    return response


@page(Can.SIGN_IN)
def account(request: PageRequest) -> HttpResponse:
    user = request.user
    offer = None if two_factor.is_enrolled(user) else two_factor.make_offer(user)
    context = {
        "offer": offer,
        "codes_left": None if offer else two_factor.recovery_codes_left(user),
        "is_required": Organisation.load().requires_two_factor,
    }
    return render(request, "accounts/account.html", context)
