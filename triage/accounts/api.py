"""A person's own name, password, second factor and tokens."""

from functools import partial

from django.contrib.auth import update_session_auth_hash
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from lexicons.errors import InputError
from triage.accounts import passwords, tokens, two_factor
from triage.accounts.audit import audit
from triage.accounts.models import Token, User
from triage.accounts.names import change_name
from triage.accounts.requests import ApiRequest
from triage.core.abilities import Can
from triage.core.api import Data, endpoint

PasswordField = partial(serializers.CharField, max_length=passwords.LONGEST_PASSWORD, trim_whitespace=False)


class AccountSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "role", "full_name"]
        read_only_fields = ["username", "role"]


class PasswordSerializer(serializers.Serializer):
    password = PasswordField(help_text="Your present password.")


class PasswordChangeSerializer(PasswordSerializer):
    new_password = PasswordField()


class BothFactorsSerializer(PasswordSerializer):
    code = serializers.CharField(max_length=20)


class EnrolmentSerializer(BothFactorsSerializer):
    secret = serializers.RegexField(r"^[A-Z2-7]{32}$")


class TwoFactorOfferSerializer(serializers.Serializer):
    secret = serializers.CharField()
    url = serializers.CharField()


class RecoveryCodesSerializer(serializers.Serializer):
    recovery_codes = serializers.CharField(help_text="One on each line. They are shown only this once.")


class TokenRequestSerializer(PasswordSerializer):
    name = serializers.CharField(max_length=80)
    scope = serializers.ChoiceField(Token.Scope.choices, default=Token.Scope.FULL.value)


class TokenSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    user = serializers.CharField()
    name = serializers.CharField()
    scope = serializers.CharField()
    created_at = serializers.DateTimeField()


class NewTokenSerializer(serializers.Serializer):
    token = serializers.CharField(help_text="It is shown only this once.")


@endpoint(Can.SIGN_IN, gives=AccountSerializer)
def show_account(request: ApiRequest) -> User:
    """Who you are."""
    return request.user


@endpoint(Can.SIGN_IN, takes=AccountSerializer, gives=AccountSerializer)
def change_account(request: ApiRequest, data: Data) -> User:
    """Change your full name."""
    change_name(request.user, request.user, data.get("full_name", request.user.full_name))
    return request.user


@endpoint(Can.SIGN_IN, takes=PasswordChangeSerializer)
def change_password(request: ApiRequest, data: Data) -> None:
    """Change your password. Your other sessions end."""
    passwords.confirm_password(request, request.user, data["password"])
    passwords.change_password(request.user, data["new_password"])
    if request.auth is None:
        update_session_auth_hash(request, request.user)


@endpoint(Can.SIGN_IN, gives=TwoFactorOfferSerializer)
def offer_two_factor(request: ApiRequest) -> two_factor.Offer:
    """A new secret for an authenticator app."""
    return two_factor.make_offer(request.user)


@endpoint(Can.SIGN_IN, takes=EnrolmentSerializer, gives=RecoveryCodesSerializer)
def turn_on_two_factor(request: ApiRequest, data: Data) -> dict[str, str]:
    """Turn on two-factor login, with a secret and a code that the app made from it. Other sessions end."""
    passwords.confirm_password(request, request.user, data["password"])
    codes = two_factor.enrol(request.user, data["secret"], data["code"])
    passwords.end_sessions(request.user, keep=request.session.session_key)
    return {"recovery_codes": "\n".join(codes)}


@endpoint(Can.SIGN_IN, takes=BothFactorsSerializer)
def turn_off_two_factor(request: ApiRequest, data: Data) -> None:
    """Turn it off, as before moving to a new phone."""
    _confirm_both(request, data)
    two_factor.remove_second_factor(request.user)
    audit(request.user, "two-factor turned off")


@endpoint(Can.SIGN_IN, takes=BothFactorsSerializer, gives=RecoveryCodesSerializer)
def renew_recovery_codes(request: ApiRequest, data: Data) -> dict[str, str]:
    """Replace all your recovery codes."""
    _confirm_both(request, data)
    return {"recovery_codes": "\n".join(two_factor.renew_recovery_codes(request.user))}


def _confirm_both(request: ApiRequest, data: Data) -> None:
    if not two_factor.is_enrolled(request.user):
        raise InputError(_("Two-factor login is off."))
    passwords.confirm_password(request, request.user, data["password"])
    two_factor.check_code(request.user, data["code"])


@endpoint(Can.SIGN_IN, gives=TokenSerializer, many=True)
def list_tokens(request: ApiRequest) -> QuerySet[Token]:
    """Your API tokens or, for an admin, everyone's."""
    return tokens.tokens_for(request.user)


@endpoint(Can.SIGN_IN, takes=TokenRequestSerializer, gives=NewTokenSerializer)
def add_token(request: ApiRequest, data: Data) -> dict[str, str]:
    """Make a token that can do whatever you can, or one that can only read the tidy tables."""
    passwords.confirm_password(request, request.user, data["password"])
    return {"token": tokens.add_own_token(request.user, data["name"], data["scope"])}


@endpoint(Can.SIGN_IN)
def revoke_token(request: ApiRequest, pk: int) -> None:
    """Revoke a token of yours or, as an admin, anyone's."""
    tokens.revoke_token(request.user, get_object_or_404(tokens.tokens_for(request.user), pk=pk))
