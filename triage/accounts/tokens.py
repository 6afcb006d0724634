import hashlib
import secrets
from typing import Any

from django.core.cache import caches
from django.db.models import QuerySet
from django.urls import URLPattern
from django.utils.translation import gettext as _
from rest_framework.authentication import BasicAuthentication, TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import Token, User
from triage.core.abilities import Can

MOST_TOKENS = 20


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User, name: str, scope: str = Token.Scope.FULL) -> str:
    secret = secrets.token_urlsafe(32)
    Token.objects.create(user=user, name=name, scope=scope, digest=_digest(secret))
    return secret


def tokens_for(user: User) -> QuerySet[Token]:
    """Those that this user may list and revoke."""
    tokens = Token.objects.select_related("user")
    return tokens if user.can(Can.ADMINISTER) else tokens.filter(user=user)


def add_own_token(user: User, name: str, scope: str = Token.Scope.FULL) -> str:
    is_read_only = scope != Token.Scope.FULL
    if is_read_only and not user.can(Can.EXPORT):
        raise InputError(_("Only those who may export can have a read-only token."))
    if user.tokens.count() >= MOST_TOKENS:
        raise InputError(_("You can have at most %d tokens. Revoke one first.") % MOST_TOKENS)
    audit(user, "token added", f"{name} ({scope})" if is_read_only else name)
    return issue_token(user, name, scope)


def revoke_token(by: User, token: Token) -> None:
    token.delete()
    audit(by, "token revoked", f"{token.user}: {token.name}")


def open_to_read_only_tokens(route: URLPattern) -> URLPattern:
    """Every other route refuses them. This one's view must keep to the scope of `request.auth`."""
    route.callback.takes_read_only_tokens = True  # type: ignore[attr-defined]
    return route


def _token_with(secret: str) -> Token | None:
    return Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()


class _TokenAsPassword(BasicAuthentication):
    """Power Query keeps a password outside the workbook, but a header inside it, for all who get the file."""

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> Any:
        # Any other password may be meant for a proxy in front of us, and the session must still work.
        token = _token_with(password)
        return (token.user, token) if token and token.is_read_only else None


class BearerAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        found = super().authenticate(request)
        if hasattr(request.resolver_match and request.resolver_match.func, "takes_read_only_tokens"):
            return found or _TokenAsPassword().authenticate(request)
        if found and found[1].is_read_only:
            raise PermissionDenied(_("This token can only read the tidy tables."))
        return found

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if (token := _token_with(key)) is None:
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
