"""Limits on wrong passwords that a stranger cannot use to lock someone out.

A browser or an address from which a person has logged in has its own count of wrong tries. All other
places share one count for the username.
"""

import secrets

from allauth.core.internal import ratelimit
from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from ingest.crypto import keyed_hash
from lexicons.errors import InputError
from triage.accounts.models import User

COOKIE = "known_browser"
REMEMBERED_SECONDS = 180 * 24 * 3600
MOST_REMEMBERED = 10  # browsers, and as many addresses, for each person
RATES = {"known": "5/5m/key", "unknown": "30/5m/ip,5/5m/key"}
KINDS = ("browser", "address")


def count_try(request: HttpRequest, username: str) -> ratelimit.RateLimitUsage:
    """Raises past the limit. The caller rolls the result back if the password was right."""
    marks = _marks(request, username, request.COOKIES.get(COOKIE, ""))
    known = next((mark for kind, mark in marks.items() if mark in _remembered(username, kind)), None)
    action, key = ("known", known) if known else ("unknown", username.lower())
    if usage := ratelimit.consume(request, app="accounts", config=RATES, action=action, key=key):
        return usage
    raise InputError(_("Too many wrong tries. Wait five minutes."))


def remember_login(request: HttpRequest, response: HttpResponse, user: User) -> None:
    """Colleagues may share a browser, so it keeps the token that it has."""
    token = request.COOKIES.get(COOKIE) or secrets.token_urlsafe()
    for kind, mark in _marks(request, user.username, token).items():
        others = [each for each in _remembered(user.username, kind) if each != mark]
        cache.set(_cache_key(user.username, kind), [mark, *others][:MOST_REMEMBERED], REMEMBERED_SECONDS)
    response.set_cookie(
        COOKIE,
        token,
        REMEMBERED_SECONDS,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def forget_failures(user: User) -> None:
    counts = [("known", mark) for kind in KINDS for mark in _remembered(user.username, kind)]
    for action, key in [*counts, ("unknown", user.username.lower())]:
        ratelimit.clear(HttpRequest(), app="accounts", config=RATES, action=action, per="key", key=key)


def _marks(request: HttpRequest, username: str, token: str) -> dict[str, str]:
    """Keyed hashes, so that the database does not say where staff work from."""
    values = zip(KINDS, [token, ratelimit.get_ip(request)], strict=True)
    return {kind: keyed_hash(kind, username, value) for kind, value in values}


def _remembered(username: str, kind: str) -> list[str]:
    return cache.get(_cache_key(username, kind), [])


def _cache_key(username: str, kind: str) -> str:
    return f"known:{keyed_hash(kind, username)}"
