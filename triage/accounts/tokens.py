import hashlib
import secrets

from django.core.cache import caches
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import Token, User
from triage.core.abilities import Can

MOST_TOKENS = 20


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User, name: str) -> str:
    secret = secrets.token_urlsafe(32)
    Token.objects.create(user=user, name=name, digest=_digest(secret))
    return secret


def tokens_for(user: User) -> QuerySet[Token]:
    """Those that this user may list and revoke."""
    tokens = Token.objects.select_related("user")
    return tokens if user.can(Can.ADMINISTER) else tokens.filter(user=user)


def add_own_token(user: User, name: str) -> str:
    if user.tokens.count() >= MOST_TOKENS:
        raise InputError(_("You can have at most %d tokens. Revoke one first.") % MOST_TOKENS)
    audit(user, "token added", name)
    return issue_token(user, name)


def revoke_token(by: User, token: Token) -> None:
    token.delete()
    audit(by, "token revoked", f"{token.user}: {token.name}")


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.select_related("user").filter(digest=_digest(key), user__is_active=True).first()
        if token is None:
            raise AuthenticationFailed(_("This token is unknown or was revoked."))
        return token.user, token


class LocalRateThrottle(UserRateThrottle):
    """Counts in this process's memory: the default cache would cost every request a write.

    DRF's own list of times grows with the limit, and loses requests that come side by side.
    """

    cache = caches["local"]
    num_requests: int
    duration: int

    def allow_request(self, request: Request, view: object) -> bool:
        period, self.elapsed = divmod(self.timer(), self.duration)
        key = f"requests-{request.user.pk}-{period}"
        self.cache.add(key, 0, 2 * self.duration)
        return self.cache.incr(key) <= self.num_requests

    def wait(self) -> float:
        return self.duration - self.elapsed
