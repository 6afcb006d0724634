"""Authenticator apps and recovery codes, on allauth's checks and storage."""

from base64 import b64encode
from typing import NamedTuple

from allauth.mfa.adapter import get_adapter
from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import Organisation, User


class Offer(NamedTuple):
    """A secret for someone's app. Nothing is stored until they show a code made from it."""

    secret: str
    url: str

    def qr_image(self) -> str:
        return (
            "data:image/svg+xml;base64," + b64encode(get_adapter().build_totp_svg(self.url).encode()).decode()
        )


def enrolled_users() -> QuerySet[User]:
    return User.objects.filter(authenticator__type=Authenticator.Type.TOTP)


def is_enrolled(user: User) -> bool:
    return enrolled_users().filter(pk=user.pk).exists()


def must_enrol(user: User) -> bool:
    return Organisation.load().requires_two_factor and not is_enrolled(user)


def make_offer(user: User) -> Offer:
    secret = generate_totp_secret()
    return Offer(secret, get_adapter().build_totp_url(user, secret))


def enrol(user: User, secret: str, code: str) -> list[str]:
    """Gives the recovery codes."""
    with transaction.atomic():
        if is_enrolled(user):
            raise InputError(_("Two-factor login is already on."))
        if not TOTP.activate(user, secret).validate_code(code):
            raise InputError(_("The code is wrong. Check that the phone's clock is right."))
        audit(user, "two-factor turned on")
        return RecoveryCodes.activate(user).get_unused_codes()


def check_code(user: User, code: str) -> None:
    """Either kind of code works once. Failures are limited as wrong passwords are."""
    form = AuthenticateForm(user=user, data={"code": code})
    if not form.is_valid():
        if form.has_error("code", "too_many_login_attempts"):
            raise InputError(_("Too many wrong tries. Wait five minutes."))
        raise InputError(_("The code is wrong, or was used already."))
    if form.authenticator.type == Authenticator.Type.RECOVERY_CODES:
        audit(user, "recovery code used")


def recovery_codes_left(user: User) -> int:
    return len(RecoveryCodes.activate(user).get_unused_codes())


def renew_recovery_codes(user: User) -> list[str]:
    with transaction.atomic():
        Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).delete()
        audit(user, "recovery codes renewed")
        return RecoveryCodes.activate(user).get_unused_codes()


def remove_second_factor(user: User) -> None:
    Authenticator.objects.filter(user=user).delete()
