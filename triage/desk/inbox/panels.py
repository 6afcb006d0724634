"""Other apps add to the inbox here, from their own `frame.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from triage.core.abilities import Can, abilities_of
from triage.core.frame import discover

# "message": beside the open message; the function takes (user, message).
# "tools": in the list's Tools menu, and "bulk": among the actions on ticked messages; these take
# (user, selection). A form in "bulk" is given a `messages` field for each ticked message.
Slot = Literal["message", "tools", "bulk"]
PanelContext = dict[str, Any] | None
Context = Callable[[Any, Any], PanelContext]


@dataclass(frozen=True)
class Panel:
    slot: Slot
    template: str
    ability: Can
    order: int
    context: Context


_panels: list[Panel] = []


def panel(slot: Slot, template: str, ability: Can, order: int = 50) -> Callable[[Context], Context]:
    """The function gives the template's context, or None to leave the panel out."""

    def register(context: Context) -> Context:
        _panels.append(Panel(slot, template, ability, order, context))
        return context

    return register


def render_panels(request: HttpRequest, slot: Slot, subject: Any) -> list[SafeString]:
    discover()
    name = "message" if slot == "message" else "selection"
    return [
        render_to_string(item.template, {name: subject, **context}, request)
        for item in sorted(_panels, key=lambda item: item.order)
        if item.slot == slot
        and item.ability in abilities_of(request.user)
        and (context := item.context(request.user, subject)) is not None
    ]
