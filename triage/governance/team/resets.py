"""Letting someone back in. Whoever does it could log in as them, so cleared staff are told."""

from django.db import transaction

from triage.accounts.audit import audit
from triage.accounts.login_limits import forget_failures
from triage.accounts.models import User
from triage.accounts.passwords import end_sessions, generate_password
from triage.accounts.two_factor import remove_second_factor
from triage.governance.team.models import AccessNotice
from triage.governance.team.notices import announce, secrets_open_to


def reset_password(by: User | None, user: User) -> str:
    """Tokens go too: whoever knew the old password could have made one."""
    password = generate_password(user)
    with transaction.atomic():
        user.save(update_fields=["password"])
        user.tokens.all().delete()
        forget_failures(user)
        audit(by, "password reset", user.username)
        announce(AccessNotice.Kind.PASSWORD, secrets_open_to(user), by, user)
    return password


def reset_second_factor(by: User | None, user: User) -> None:
    """Sessions end, since the lost phone may hold one."""
    with transaction.atomic():
        remove_second_factor(user)
        end_sessions(user)
        audit(by, "two-factor reset", user.username)
        announce(AccessNotice.Kind.SECOND_FACTOR, secrets_open_to(user), by, user)
