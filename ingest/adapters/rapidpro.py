"""RapidPro and TextIt: a flow calls our webhook, and we read the workspace's messages."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse, JsonResponse
from django.utils.translation import gettext_lazy as _

from ingest.adapters.base import (
    MEDIA_URL,
    PULL,
    Accepted,
    Adapter,
    Call,
    Event,
    Label,
    ListedText,
    Option,
    Outcome,
    Page,
    Rejected,
    Response,
    State,
    Text,
)
from ingest.attachments import Attached, file_at, position_at
from ingest.intake import Incoming
from ingest.models import Attachment
from ingest.payloads import Fields, Hook, read_time
from lexicons.errors import InputError

BODY = """@(json(object(
  "uuid", input.uuid,
  "text", input.text,
  "attachments", input.attachments,
  "urn", input.urn,
  "created_on", input.created_on,
  "contact", object("uuid", contact.uuid, "fields", contact.fields)
)))"""
CONTACT = "contact:"
COORDINATES = re.compile(r"\s*(?:geo:)?-?\d+\.\d+\s*,\s*-?\d+\.\d+\s*")


class RapidPro(Adapter):
    label = "RapidPro / TextIt"
    asks_for = (
        Option("token", _("API token"), secret=True),
        Option("api_url", _("API address"), default="https://textit.com"),
        PULL,
        MEDIA_URL,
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
        if "text" not in fields and not fields.values.get("attachments"):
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

    def call_to_pull(self, line: str, after: datetime, cursor: str) -> Call:
        query = cursor or urlencode({"after": after.strftime("%Y-%m-%dT%H:%M:%S.%fZ")})
        return Call("GET", self.api(f"/api/v2/messages.json?{query}"), {"headers": self._login()})

    def read_page(self, response: Response) -> Page:
        page = response.json()
        return Page(page["results"], page["next"])

    def read_listed(self, fields: Fields) -> Incoming | ListedText:
        message = _message(fields)
        return message if fields["direction"] == "in" else ListedText(message, fields["status"])

    def _login(self) -> dict[str, str]:
        return {"Authorization": f"Token {self.options['token']}"}


def _message(fields: Fields) -> Incoming:
    sender = fields["urn"].partition("?")[0].partition("#")[0]
    if not sender or sender.endswith("*"):  # An anonymous workspace hides the number.
        contact = fields.inside("contact")["uuid"]
        sender = contact and CONTACT + contact
    listed = fields.values.get("attachments")
    attachments = list(map(_attachment, listed)) if isinstance(listed, list) else []
    # Some channels repeat a position as the text, where everyone could read it.
    is_position = any(each.kind == Attachment.Kind.POSITION for each in attachments)
    text = "" if is_position and COORDINATES.fullmatch(fields["text"]) else fields["text"]
    external_id, sent_at = fields["uuid"] or fields["id"], read_time(fields["created_on"])
    return Incoming(text, sender, external_id, sent_at, attachments=attachments)


def _attachment(item: Any) -> Attached:
    """A flow writes one as `image/jpeg:https://…` or `geo:3.1,34.2`, and the API as an object."""
    written = f"{item.get('content_type')}:{item.get('url')}" if isinstance(item, dict) else str(item)
    content_type, _colon, url = written.partition(":")
    if content_type != "geo":
        return file_at(url, content_type)
    latitude, _comma, longitude = url.removeprefix("geo:").partition(",")
    return position_at(latitude, longitude)


ADAPTER = RapidPro
