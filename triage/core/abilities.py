"""What each role may do. Which messages a person sees is a separate matter: `categories.access`."""

from enum import StrEnum, auto

from django.db import models
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    ADMIN = "admin", _("Admin")
    SUPERVISOR = "supervisor", _("Supervisor")
    EXPERT = "expert", _("Expert")
    ANALYST = "analyst", _("Analyst")
    VIEWER = "viewer", _("Viewer")
    PARTNER = "partner", _("Partner")


class Can(StrEnum):
    SIGN_IN = auto()
    READ = auto()
    DECIDE = auto()
    EDIT_KEYWORDS = auto()
    USE_LAB = auto()
    EXPORT = auto()
    SUPERVISE = auto()
    ADMINISTER = auto()
    TAKE_REFERRALS = auto()


_VIEWER = {Can.SIGN_IN, Can.READ}
_ANALYST = _VIEWER | {Can.DECIDE}
_EXPERT = _ANALYST | {Can.EDIT_KEYWORDS, Can.USE_LAB}
_SUPERVISOR = _ANALYST | {Can.EDIT_KEYWORDS, Can.EXPORT, Can.SUPERVISE}

ABILITIES: dict[str, set[Can]] = {
    Role.ADMIN: _EXPERT | _SUPERVISOR | {Can.ADMINISTER},
    Role.SUPERVISOR: _SUPERVISOR,
    Role.EXPERT: _EXPERT,
    Role.ANALYST: _ANALYST,
    Role.VIEWER: _VIEWER,
    Role.PARTNER: {Can.SIGN_IN, Can.TAKE_REFERRALS},
}


def abilities_of(user: object) -> set[Can]:
    """Nothing for someone who is not logged in, or whose account is closed."""
    return ABILITIES[user.role] if getattr(user, "is_active", False) else set()  # type: ignore[attr-defined]
