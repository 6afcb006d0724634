"""Other apps add to the inbox here, from their own `frame.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from triage.core.abilities import Can, abilities_of
from triage.core.frame import discover

# These take (user, message). Each outermost element of their templates needs a `data-part`.
#   "notice": above the conversation      "composer": below it      "closing": in the dialog that resolves
#   "property": beside it                 "more": a `{% sheet %}` in the menu of rare actions
# These take (user, selection).
#   "tools": in the list's menu           "bulk": a sheet whose form is given the ticked messages
Slot = Literal["notice", "composer", "closing", "property", "more", "tools", "bulk"]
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
    name = "selection" if slot in ("tools", "bulk") else "message"
    return [
        render_to_string(item.template, {name: subject, **context}, request)
        for item in sorted(_panels, key=lambda item: item.order)
        if item.slot == slot
        and item.ability in abilities_of(request.user)
        and (context := item.context(request.user, subject)) is not None
    ]
