"""The frame around every page. Each app adds its notices in its own `frame.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from django.http import HttpRequest
from django.utils.module_loading import autodiscover_modules

from triage.core.abilities import Can, abilities_of
from triage.core.menu import ACCOUNT_MENU, allowed, menu_for


@dataclass(frozen=True)
class Notice:
    text: str
    url: str = ""


NoticeCheck = Callable[[Any], Notice | None]

_checks: list[tuple[Can, NoticeCheck]] = []


def notice(ability: Can) -> Callable[[NoticeCheck], NoticeCheck]:
    """Run `check(user)` on every page of those with the ability, so keep it to one quick query."""

    def register(check: NoticeCheck) -> NoticeCheck:
        _checks.append((ability, check))
        return check

    return register


@cache
def discover() -> None:
    autodiscover_modules("frame")


def page_frame(request: HttpRequest) -> dict[str, Any]:
    """Gives functions instead of values, so that a fragment without a frame runs none of them."""
    discover()
    user = getattr(request, "user", None)
    abilities = abilities_of(user)

    def notices() -> list[Notice]:
        return [found for ability, check in _checks if ability in abilities and (found := check(user))]

    menus = {"menu": partial(menu_for, user), "account_menu": partial(allowed, user, ACCOUNT_MENU)}
    return {**menus, "notices": notices, "can": dict.fromkeys(abilities, True)}
