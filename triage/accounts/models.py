from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from triage.core.abilities import ABILITIES, Can, Role, abilities_of
from triage.core.models import Singleton


class Organisation(Singleton):
    name = models.CharField(max_length=80, blank=True)
    requires_two_factor = models.BooleanField(default=False)
    is_set_up = models.BooleanField(default=False)  # an admin has finished the first run


class KeyCheck(models.Model):
    """One value that only the installation's secret key decrypts. `core/keys.py` writes and reads it."""

    encrypted = models.TextField()


class Team(models.Model):
    """A department, or a partner agency."""

    name = models.CharField(max_length=80, unique=True)
    is_partner = models.BooleanField(default=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class User(AbstractBaseUser):
    """Accounts are closed, never deleted, so that past work keeps its author."""

    username = models.CharField(max_length=80, unique=True, validators=[UnicodeUsernameValidator()])
    full_name = models.CharField(max_length=120, blank=True)
    email = models.EmailField(blank=True)
    role = models.CharField(max_length=20, choices=Role.choices)
    team = models.ForeignKey(Team, null=True, blank=True, on_delete=models.SET_NULL, related_name="members")
    is_active = models.BooleanField(default=True)
    # Its own flag, so that losing one's last category does not open all the others.
    is_limited = models.BooleanField(default=False)
    may_see_numbers = models.BooleanField(default=False)

    USERNAME_FIELD = "username"
    objects = BaseUserManager["User"]()

    class Meta:
        ordering = ["username"]

    def clean(self) -> None:
        super().clean()
        self.full_name = " ".join(self.full_name.split())

    @property
    def name(self) -> str:
        """For pages. The API and the audit log give the username, which never changes."""
        return self.full_name or self.username

    @property
    def unique_name(self) -> str:
        """For where it matters who exactly is meant. Two people can have one full name."""
        return f"{self.full_name} ({self.username})" if self.full_name else self.username

    def can(self, ability: Can) -> bool:
        return ability in abilities_of(self)


class Token(models.Model):
    """An API token. Only its hash is kept."""

    class Scope(models.TextChoices):
        FULL = "full", _("Whatever you can do")
        TABLES = "tables", _("Read-only: the tables, without texts")
        TABLES_WITH_TEXTS = "tables_with_texts", _("Read-only: the tables, with texts")

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True)
    scope = models.CharField(max_length=20, choices=Scope.choices, default=Scope.FULL)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    @property
    def is_read_only(self) -> bool:
        return self.scope != self.Scope.FULL


class CacheEntry(models.Model):
    """The table of Django's database cache, declared here so that migrations make it."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)


class AuditEvent(models.Model):
    """Who did or saw something sensitive. It never holds a message's text or a number."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    user = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")  # none: a command
    action = models.CharField(max_length=40)
    detail = models.TextField(blank=True)
    message_id = models.BigIntegerField(null=True, db_index=True)

    class Meta:
        ordering = ["-id"]


def staff_who(ability: Can) -> models.QuerySet[User]:
    roles = [role for role, abilities in ABILITIES.items() if ability in abilities]
    return User.objects.filter(is_active=True, role__in=roles)
