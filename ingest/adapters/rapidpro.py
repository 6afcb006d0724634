"""RapidPro and TextIt: a flow calls our webhook, or we read the workspace's messages."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.http import HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.adapters.base import (
    Accepted,
    Adapter,
    Call,
    Event,
    Label,
    ListedText,
    Option,
    Outcome,
    Pulled,
    Rejected,
    Response,
    State,
    Text,
)
from ingest.intake import Incoming
from ingest.payloads import Fields, Hook, read_time
from lexicons.errors import InputError

BODY = """@(json(object(
  "uuid", input.uuid,
  "text", input.text,
  "urn", input.urn,
  "created_on", input.created_on,
  "contact", object("uuid", contact.uuid, "fields", contact.fields)
)))"""
CONTACT = "contact:"
FIRST_REACH = timedelta(days=1)  # Older messages are history, which must raise no alert.
OVERLAP = timedelta(minutes=10)  # A message is listed only once a flow has handled it.


class RapidPro(Adapter):
    label = "RapidPro / TextIt"
    asks_for = (
        Option("token", _("API token"), secret=True),
        Option("api_url", _("API address"), default="https://textit.com"),
        Option("pull", _("Fetch messages and delivery states from it"), default="no", choices=("no", "yes")),
    )
    statuses = {
        **dict.fromkeys(["queued", "wired", "sent", "errored"], State.SENT),
        **dict.fromkeys(["delivered", "read"], State.DELIVERED),
        "failed": State.FAILED,
    }

    @property
    def pulls(self) -> bool:
        return self.can_send and self.options["pull"] == "yes"

    def reaches(self, scheme: str) -> bool:
        return True

    def instructions(self, url: str) -> list[tuple[Label, str]]:
        return [
            (_("In a flow that takes every message, add “Call a webhook”, with POST and this address:"), url),
            (_("Replace its body, which lacks the message, with:"), BODY),
        ]

    def read(self, hook: Hook) -> list[Event]:
        fields = hook.fields.inside("input") if "input" in hook.fields else hook.fields
        if "text" not in fields:
            raise InputError("The webhook's body has no text. Replace it with the one that this page gives.")
        contact = hook.fields.values.get("contact")
        written = Fields(contact).written("fields") if isinstance(contact, dict) else {}
        return [replace(_message(fields), fields=written | hook.fields.written("fields"))]

    def acknowledge(self) -> HttpResponse:
        return JsonResponse({})

    def refuse(self, status: int, cause: str) -> HttpResponse:
        return JsonResponse({"detail": cause}, status=status)

    def call_to_send(self, text: Text) -> Call:
        if text.to.startswith(CONTACT):
            recipient = {"contacts": [text.to.removeprefix(CONTACT)]}
        else:
            recipient = {
                "urns": [text.to.replace("whatsapp:+", "whatsapp:") if ":" in text.to else f"tel:{text.to}"]
            }
        # The text is a template, in which @ would start an expression.
        body = {**recipient, "text": text.body.replace("@", "@@")}
        return Call("POST", self.api("/api/v2/broadcasts.json"), {"json": body, "headers": self._login()})

    def read_answer(self, response: Response) -> Outcome:
        if response.is_success:
            return Accepted()
        return Rejected(f"RapidPro refused: {', '.join(response.json())}")

    def call_to_pull(self, state: dict[str, Any]) -> Call:
        after = max(self._watermark(state) - OVERLAP, self.gateway.created_at)
        query = state.get("next") or urlencode({"after": after.strftime("%Y-%m-%dT%H:%M:%S.%fZ")})
        return Call("GET", self.api(f"/api/v2/messages.json?{query}"), {"headers": self._login()})

    def read_pulled(self, response: Response, state: dict[str, Any]) -> Pulled:
        page = response.json()
        events: list[Event] = []
        newest = read_time(state.get("newest", "")) or self._watermark(state)
        for fields in map(Fields, reversed(page["results"])):
            message = _message(fields)
            newest = max(newest, min(message.sent_at or newest, timezone.now()))
            events.append(message if fields["direction"] == "in" else ListedText(message, fields["status"]))
        # The newest come first, so the watermark moves only after the last page. The next page's
        # address gives just its query, so that the token goes to no other host.
        if page["next"]:
            return Pulled(
                events, state | {"newest": newest.isoformat(), "next": urlsplit(page["next"]).query}, True
            )
        return Pulled(events, {"watermark": newest.isoformat()}, False)

    def _watermark(self, state: dict[str, Any]) -> datetime:
        first = max(self.gateway.created_at, timezone.now() - FIRST_REACH)
        return read_time(state.get("watermark", "")) or first

    def _login(self) -> dict[str, str]:
        return {"Authorization": f"Token {self.options['token']}"}


def _message(fields: Fields) -> Incoming:
    sender = fields["urn"].partition("?")[0].partition("#")[0]
    if not sender or sender.endswith("*"):  # An anonymous workspace hides the number.
        contact = fields.inside("contact")["uuid"]
        sender = contact and CONTACT + contact
    return Incoming(fields["text"], sender, fields["uuid"] or fields["id"], read_time(fields["created_on"]))


ADAPTER = RapidPro
