"""The frame around every page. Each app adds its menu items and notices in its own `frame.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from django.http import HttpRequest
from django.utils.functional import Promise
from django.utils.module_loading import autodiscover_modules

from triage.core.abilities import Can, abilities_of


@dataclass(frozen=True)
class MenuItem:
    label: Promise | str
    url_name: str
    ability: Can
    group: Literal["main", "more", "admin", "account"]
    order: int


@dataclass(frozen=True)
class Notice:
    text: str
    url: str = ""


NoticeCheck = Callable[[Any], Notice | None]

_menu: list[MenuItem] = []
_checks: list[tuple[Can, NoticeCheck]] = []


def add_to_menu(
    label: Promise | str,
    url_name: str,
    ability: Can,
    group: Literal["main", "more", "admin", "account"] = "more",
    order: int = 50,
) -> None:
    _menu.append(MenuItem(label, url_name, ability, group, order))


def notice(ability: Can) -> Callable[[NoticeCheck], NoticeCheck]:
    """Run `check(user)` on every page of those with the ability, so keep it to one quick query."""

    def register(check: NoticeCheck) -> NoticeCheck:
        _checks.append((ability, check))
        return check

    return register


@cache
def discover() -> None:
    autodiscover_modules("frame")


def first_page_for(user: Any) -> str:
    """The URL name of the first main menu item that the user has."""
    discover()
    allowed = [item for item in _menu if item.ability in abilities_of(user)]
    return min(allowed, key=lambda item: (item.group != "main", item.order)).url_name


def page_frame(request: HttpRequest) -> dict[str, Any]:
    """Returns functions instead of values, so that a fragment without a frame runs none of them."""
    discover()
    user = getattr(request, "user", None)
    abilities = abilities_of(user)

    def menu() -> dict[str, list[MenuItem]]:
        groups: dict[str, list[MenuItem]] = {}
        for item in sorted(_menu, key=lambda item: item.order):
            if item.ability in abilities:
                groups.setdefault(item.group, []).append(item)
        return groups

    def notices() -> list[Notice]:
        return [found for ability, check in _checks if ability in abilities and (found := check(user))]

    return {"menu": menu, "notices": notices, "can": dict.fromkeys(abilities, True)}
