"""Adding staff, and saying which categories they work."""

import secrets
from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import Team, User
from triage.categories.ledger import changing
from triage.categories.models import Category
from triage.categories.signals import access_changed
from triage.core.abilities import Can, Role


def add_user(
    by: User | None, name: str, role: str, categories: Collection[Category] = (), *, team_name: str = ""
) -> tuple[User, str]:
    """The new user and their generated password. A partner without an agency is an agency of one."""
    user, password = User(username=name, role=role), secrets.token_urlsafe(12)
    user.set_password(password)
    user.may_see_numbers = user.can(Can.SUPERVISE)
    is_partner = role == Role.PARTNER
    with changing():
        if User.objects.filter(username__iexact=name).exists():
            raise InputError(_("There is already a user named “%s”.") % name)
        try:
            user.full_clean()
            if team_name or is_partner:
                user.team = Team.objects.filter(name=team_name or name).first() or Team(
                    name=team_name or name, is_partner=is_partner
                )
                user.team.full_clean()
                user.team.save()
        except ValidationError as error:
            raise InputError(error.messages[0]) from None
        if user.team and user.team.is_partner != is_partner:
            raise InputError(_("Partners belong to partner agencies, and staff to departments."))
        user.save()
        set_access(by, user, categories, is_limited=bool(categories))
    return user, password


def set_access(by: User | None, user: User, categories: Collection[Category], *, is_limited: bool) -> None:
    """Say which categories someone works, and so is cleared for. Call it after changing their role too."""
    with changing():
        gained = sorted(set(categories) - set(user.categories.all()), key=str)
        user.is_limited = is_limited
        user.save(update_fields=["is_limited"])
        user.categories.set(categories)
        names = ", ".join(category.name for category in categories)
        audit(
            by,
            "access set",
            f"{user.username}: {user.role}; {'only' if is_limited else 'all open, and'} [{names}]",
        )
        access_changed.send(Category, user=user, gained=gained)
