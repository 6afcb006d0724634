"""The frame around every page. Each app adds its notices in its own `frame.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest
from django.utils.module_loading import autodiscover_modules

from triage.core.abilities import Can, abilities_of
from triage.core.menu import menu_for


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
    """The notices are a function, so that a fragment without a frame runs none of their checks."""
    discover()
    user = getattr(request, "user", None)
    abilities = abilities_of(user)

    def notices() -> list[Notice]:
        return [found for ability, check in _checks if ability in abilities and (found := check(user))]

    return {"menu": menu_for(user), "notices": notices, "can": dict.fromkeys(abilities, True)}
