"""Letting someone back in. Whoever does it could log in as them, so cleared staff are told."""

from django.db import transaction

from triage.accounts.audit import audit
from triage.accounts.invitations import new_invitation
from triage.accounts.login_limits import forget_failures
from triage.accounts.models import User
from triage.accounts.passwords import end_sessions, generate_password
from triage.accounts.two_factor import remove_second_factor
from triage.categories.matrix.ledger import changing
from triage.governance.team.models import AccessNotice
from triage.governance.team.notices import announce, secrets_open_to
from triage.governance.team.staff import require_open


def reset_password(by: User | None, user: User) -> str:
    password = generate_password(user)
    with transaction.atomic():
        user.save(update_fields=["password"])
        _record_reset(by, user)
    return password


def invite_again(by: User, user: User) -> str:
    """A reset that gives a link in place of a password."""
    with changing():
        require_open(user)
        _record_reset(by, user)
        return new_invitation(user)


def _record_reset(by: User | None, user: User) -> None:
    """Tokens go too: whoever knew the old password could have made one."""
    user.tokens.all().delete()
    forget_failures(user)
    audit(by, "password reset", user.username)
    announce(AccessNotice.Kind.PASSWORD, secrets_open_to(user), by, user)


def reset_second_factor(by: User | None, user: User) -> None:
    """Sessions end, since the lost phone may hold one."""
    with transaction.atomic():
        remove_second_factor(user)
        end_sessions(user)
        audit(by, "two-factor reset", user.username)
        announce(AccessNotice.Kind.SECOND_FACTOR, secrets_open_to(user), by, user)
