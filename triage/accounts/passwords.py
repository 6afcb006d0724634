"""Checking, changing and replacing passwords, and ending the sessions that they opened."""

import secrets

from django.contrib.auth import authenticate
from django.contrib.auth.password_validation import validate_password
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.login_limits import count_try
from triage.accounts.models import User

LONGEST_PASSWORD = 200


def generate_password(user: User) -> str:
    """The caller saves the user."""
    password = secrets.token_urlsafe(12)
    user.set_password(password)
    return password


def user_with(request: HttpRequest, username: str, password: str) -> User | None:
    """Past the limit on wrong tries it raises, right password or not."""
    # Phones capitalise the first letter.
    username = (
        User.objects.filter(username__iexact=username).values_list("username", flat=True).first() or username
    )
    attempt = count_try(request, username)
    if user := authenticate(request, username=username, password=password):
        attempt.rollback()
    return user


def confirm_password(request: HttpRequest, user: User, password: str) -> None:
    """An unattended browser or a stolen token must not be enough to change how someone logs in."""
    if user_with(request, user.username, password) != user:
        raise InputError(_("The password is wrong."))


def set_chosen_password(user: User, password: str) -> None:
    """Refuses a weak one. The caller saves the user."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(error.messages[0]) from None
    user.set_password(password)


def change_password(user: User, password: str) -> None:
    """Django then ends the user's other sessions."""
    set_chosen_password(user, password)
    user.save(update_fields=["password"])
    audit(user, "password changed")


def end_sessions(user: User, keep: str | None = None) -> None:
    for session in Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=keep):
        if session.get_decoded().get("_auth_user_id") == str(user.pk):
            session.delete()
