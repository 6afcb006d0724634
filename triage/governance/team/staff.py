"""Adding staff, and saying what they may do and which categories they work."""

from collections.abc import Collection
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Exists, Model, OuterRef, QuerySet
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.invitations import end_invitation, new_invitation
from triage.accounts.models import Team, User
from triage.accounts.names import change_name
from triage.accounts.passwords import end_sessions, generate_password
from triage.accounts.two_factor import enrolled_users
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category
from triage.categories.signals import access_changed
from triage.core.abilities import Can, Role


def people() -> QuerySet[User]:
    """Everyone, with what the Team page shows of them. Closed accounts come last."""
    return (
        User.objects.annotate(has_two_factor=Exists(enrolled_users().filter(pk=OuterRef("pk"))))
        .select_related("team")
        .prefetch_related("categories")
        .order_by("-is_active", "username")
    )


def add_user(
    by: User | None,
    name: str,
    role: str,
    categories: Collection[Category] = (),
    *,
    team_name: str = "",
    is_limited: bool | None = None,
    by_invitation: bool = False,
    **fields: Any,
) -> tuple[User, str]:
    """The new user, and their generated password or their invitation link.

    Unless told otherwise, `categories` are their limit.
    """
    user = User(username=name, role=role, **fields)
    password = "" if by_invitation else generate_password(user)
    user.may_see_numbers = fields.get("may_see_numbers", user.can(Can.SUPERVISE))
    with changing():
        if User.objects.filter(username__iexact=User.normalize_username(name)).exists():
            raise InputError(_("There is already a user named “%s”.") % name)
        if team_name:
            user.team = _team_named(team_name, is_partner=role == Role.PARTNER)
        _save_user(user)
        audit(by, "user added", user.username)
        set_access(by, user, categories, is_limited=bool(categories) if is_limited is None else is_limited)
        return user, password or new_invitation(user)


def change_user(
    by: User, user: User, categories: Collection[Category], *, is_limited: bool, **fields: Any
) -> None:
    with changing():
        require_open(user)
        change_name(by, user, fields.pop("full_name", user.full_name))
        if fields.get("role", user.role) != Role.ADMIN:
            _keep_an_admin_besides(user)
        for name, value in fields.items():
            setattr(user, name, value)
        _save_user(user)
        set_access(by, user, categories, is_limited=is_limited)


def require_open(user: User) -> None:
    """Call it inside `changing()`. It reads the user again, in case another admin has just closed it."""
    user.refresh_from_db()
    if not user.is_active:
        raise InputError(_("This account is closed. Reopen it first."))


def set_access(by: User | None, user: User, categories: Collection[Category], *, is_limited: bool) -> None:
    """Say which categories someone works, and so is cleared for. Call it after changing their role too."""
    if categories and user.role == Role.PARTNER:
        raise InputError(_("Partners see only what is referred to them, so they have no categories."))
    with changing():
        before, after = set(user.categories.all()), set(categories)
        user.is_limited = is_limited
        user.save(update_fields=["is_limited"])
        user.categories.set(after)
        details = [
            user.role,
            user.team and user.team.name,
            "limited" if is_limited else "all open categories",
            ", ".join(sorted(map(str, after))),
            user.may_see_numbers and "sees numbers",
        ]
        audit(by, "access set", f"{user.username}: {'; '.join(map(str, filter(None, details)))}")
        gained, lost = sorted(after - before, key=str), sorted(before - after, key=str)
        access_changed.send(Category, user=user, gained=gained, lost=lost, by=by)


def clear_for(by: User, users: Collection[User], categories: Collection[Category]) -> None:
    """Adds clearances, and leaves the rest of each person's access as it is."""
    with changing():
        for user in users:
            user.refresh_from_db()
            if not set(categories) <= (own := set(user.categories.all())):
                set_access(by, user, own | set(categories), is_limited=user.is_limited)


def close_account(by: User | None, user: User) -> None:
    """Their work returns to the queues. Clearances go, so that reopening cannot restore them unseen."""
    with changing():
        _keep_an_admin_besides(user)
        user.is_active = False
        user.save(update_fields=["is_active"])
        user.tokens.all().delete()
        end_sessions(user)
        end_invitation(user)
        audit(by, "account closed", user.username)
        set_access(by, user, list(user.categories.filter(restricted=False)), is_limited=user.is_limited)


def reopen_account(by: User | None, user: User) -> None:
    with changing():
        user.is_active = True
        user.save(update_fields=["is_active"])
        audit(by, "account reopened", user.username)
        set_access(by, user, list(user.categories.all()), is_limited=user.is_limited)


def save_checked(row: Model) -> None:
    try:
        row.full_clean(exclude=["password"])
    except ValidationError as error:
        raise InputError(error.messages[0]) from None
    row.save()


def _keep_an_admin_besides(user: User) -> None:
    if list(User.objects.filter(role=Role.ADMIN, is_active=True)[:2]) == [user]:
        raise InputError(_("This is the last admin. Make someone else an admin first."))


def _save_user(user: User) -> None:
    """A partner without an agency is an agency of one."""
    is_partner = user.role == Role.PARTNER
    if is_partner:
        user.team = user.team or _team_named(user.username, is_partner=True)
        user.may_see_numbers = False
    if user.team and user.team.is_partner != is_partner:
        raise InputError(_("Partners belong to partner agencies, and staff to departments."))
    save_checked(user)


def _team_named(name: str, *, is_partner: bool) -> Team:
    team = Team.objects.filter(name=name).first() or Team(name=name, is_partner=is_partner)
    save_checked(team)
    return team
