"""Links at which a person chooses their own password. Nothing about a link is stored.

A link is signed together with the account's password field, so any change to that field ends it.
"""

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse

from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.accounts.passwords import set_chosen_password


class InvitationTokenGenerator(PasswordResetTokenGenerator):
    key_salt = "invitation"

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        """Django also signs the e-mail address, but correcting that should not end a link."""
        return f"{user.pk}:{user.password}:{timestamp}"


def new_invitation(user: User) -> str:
    """The link. The password and all earlier links stop working."""
    user.set_unusable_password()  # It is a new random value each time.
    user.save(update_fields=["password"])
    token = InvitationTokenGenerator().make_token(user)
    return settings.PUBLIC_URL + reverse("accounts:join", args=[user.pk, token])


def end_invitation(user: User) -> None:
    user.refresh_from_db(fields=["password"])
    if not user.has_usable_password():
        user.set_unusable_password()
        user.save(update_fields=["password"])


def invited_user(pk: int, token: str) -> User | None:
    user = User.objects.filter(pk=pk, is_active=True).first()
    return user if InvitationTokenGenerator().check_token(user, token) else None


def accept_invitation(user: User, password: str) -> bool:
    """False if the link was used or ended since `invited_user` checked it."""
    still_invited = User.objects.filter(pk=user.pk, password=user.password)
    set_chosen_password(user, password)  # Hashing is slow, so it comes before the transaction.
    with transaction.atomic():
        if not still_invited.update(password=user.password):
            return False
        audit(user, "invitation accepted")
    return True
