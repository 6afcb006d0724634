"""Our own JSON format, for scripts and for gateways that have no adapter."""

from collections import defaultdict
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.utils.translation import gettext_lazy as _

from ingest.adapters.base import (
    MEDIA_URL,
    Accepted,
    Adapter,
    Call,
    Event,
    Label,
    Option,
    Outcome,
    Rejected,
    Report,
    Response,
    State,
    Text,
)
from ingest.attachments import Attached, file_at, position_at
from ingest.intake import Incoming
from ingest.limits import MAX_ATTACHMENTS, MAX_FIELD_LENGTH, MAX_TEXT_LENGTH
from ingest.payloads import Fields, Hook, read_time
from lexicons.errors import InputError


def read_message(item: Any) -> Incoming:
    """One message of `POST /api/v1/messages/`."""
    if not isinstance(item, dict):
        raise InputError('A message must be an object with "sender" and "text".')
    fields = Fields(item)
    attachments = _attachments(item["attachments"]) if "attachments" in fields else []
    text = fields["text"] if attachments else fields.need("text")
    if "sender" not in item:
        raise InputError('"sender" is missing. Give null if it is not known.')
    message = Incoming(
        text,
        fields["sender"],
        fields["id"],
        read_time(fields["sent_at"]),
        fields["place"],
        fields=fields.written("fields") if "fields" in item else None,
        translation=fields["translation"].strip() if "translation" in item else "",
        language=language if isinstance(language := item.get("language"), str) else "",
        attachments=attachments,
    )
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f'"text" is longer than {MAX_TEXT_LENGTH:,} characters.')
    if len(message.translation) > MAX_TEXT_LENGTH:
        raise InputError(f'"translation" is longer than {MAX_TEXT_LENGTH:,} characters.')
    if max(len(message.sender), len(message.external_id), len(message.place)) > MAX_FIELD_LENGTH:
        raise InputError(f'"id", "sender" and "place" may each have {MAX_FIELD_LENGTH} characters.')
    return message


def _attachments(items: Any) -> list[Attached]:
    """What cannot be read here refuses no message, since a script may use the name for something else."""
    found = []
    for item in items[:MAX_ATTACHMENTS] if isinstance(items, list) else ():
        given = defaultdict(str, Fields({"item": item}).written("item"))
        if "latitude" in given:
            found.append(position_at(given["latitude"], given["longitude"], given["label"]))
        else:
            found.append(file_at(given["url"], given["content_type"]))
    return found


class Json(Adapter):
    label = "JSON"
    asks_for = (
        Option("send_url", _("Address to post replies to")),
        Option("token", _("Bearer token for that address"), needed=False, secret=True),
        Option("deduplicates", _("It ignores a repeated id"), default="no", choices=("no", "yes")),
        MEDIA_URL,
    )
    statuses = {"sent": State.SENT, "delivered": State.DELIVERED, "failed": State.FAILED}

    @property
    def deduplicates(self) -> bool:
        return self.options["deduplicates"] == "yes"

    def reaches(self, scheme: str) -> bool:
        return True

    def instructions(self, url: str) -> list[tuple[Label, str]]:
        return [
            (_("POST each message, or a list of up to 1,000, to:"), url),
            (_("With this header:"), f"Authorization: Bearer {self.gateway.secret}"),
            (
                _("And a body like this:"),
                '{"id": "1", "sender": "+256700000123", "text": "No water in camp 4"}',
            ),
        ]

    def read(self, hook: Hook) -> list[Event]:
        fields = hook.fields
        return [Report(fields.need("status"), reference=hook.reference, reason=fields["reason"])]

    def refuse(self, status: int, cause: str) -> HttpResponse:
        return JsonResponse({"detail": cause}, status=status)

    def call_to_send(self, text: Text) -> Call:
        body = {"id": text.reference, "to": text.to, "text": text.body, "report_url": text.report_url}
        headers = {"Authorization": f"Bearer {self.options['token']}"} if self.options["token"] else {}
        return Call("POST", self.options["send_url"], {"json": body, "headers": headers})

    def read_answer(self, response: Response) -> Outcome:
        return Accepted() if response.is_success else Rejected(f"HTTP {response.status_code}")


ADAPTER = Json
