"""SMS Gateway for Android (capcom6/android-sms-gateway)."""

import hmac
import json
from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from ingest.adapters.base import (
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
from ingest.crypto import same_secret
from ingest.intake import Incoming
from ingest.payloads import Hook, is_recent, read_time

OLDEST_SIGNATURE = timedelta(days=3)  # The app posts again for about two days.
RECEIVED = "sms:received"
ALREADY_TAKEN = 409


class Android(Adapter):
    label = "SMS Gateway for Android"
    signing_secret = _("Signing key")
    reports_each_part = True
    asks_for = (
        Option("username", _("Username")),
        Option("password", _("Password"), secret=True),
        Option(
            "api_url", _("API address, or the phone's own"), default="https://api.sms-gate.app/3rdparty/v1"
        ),
    )
    statuses = {
        "sms:sent": State.SENT,
        "sms:delivered": State.DELIVERED,
        **dict.fromkeys(["sms:failed", "sms:cancelled"], State.FAILED),
    }

    @property
    def deduplicates(self) -> bool:
        return True

    def instructions(self, url: str) -> list[tuple[Label, str]]:
        hooks = "\n".join(json.dumps({"url": url, "event": event}) for event in (RECEIVED, *self.statuses))
        return [
            (_("Register five webhooks, by posting each line to /webhooks at the app's API address:"), hooks),
            (
                _("Switch RCS off on the phone, since RCS chats never reach us. In its messaging app:"),
                "Settings → RCS chats → Off",
            ),
        ]

    def is_signed(self, hook: Hook, secret: str) -> bool:
        timestamp = hook.headers.get("X-Timestamp", "")
        expected = hmac.digest(secret.encode(), hook.body + timestamp.encode(), "sha256").hex()
        given = hook.headers.get("X-Signature", "").lower()
        return is_recent(timestamp, OLDEST_SIGNATURE) and same_secret(given, expected)

    def read(self, hook: Hook) -> list[Event]:
        fields = hook.json_fields
        event, payload = fields.need("event"), fields.inside("payload")
        if event == RECEIVED:
            sender, external_id = payload["sender"] or payload["phoneNumber"], payload["messageId"]
            # The id is a 32-bit hash, too short to be unique.
            repeat_key = external_id and f"{fields['deviceId']} {external_id} {payload['receivedAt']}"
            sent_at = read_time(payload["receivedAt"])
            # The phone and its SIM stand for our number, so that the same ones send the reply.
            sim = f"{fields['deviceId']}/{payload['simNumber']}"
            text = payload.need("message")
            return [Incoming(text, sender, external_id, sent_at, receiver=sim, repeat_key=repeat_key)]
        if event.startswith("sms:") and "messageId" in payload:
            part = f"{event} {fields['id']} {payload['deliveredAt']}"  # A retry repeats all of these.
            return [Report(event, reference=payload["messageId"], reason=payload["reason"], part=part)]
        return []

    def call_to_send(self, text: Text) -> Call:
        body: dict[str, object] = {
            "id": text.reference,
            "textMessage": {"text": text.body},
            "phoneNumbers": [text.to],
            "ttl": text.seconds_left,
        }
        device, _slash, sim = text.origin.rpartition("/")
        if device:
            body["deviceId"] = device
        if sim.isdecimal():
            body["simNumber"] = int(sim)
        login = (self.options["username"], self.options["password"])
        return Call("POST", self.api("/messages"), {"json": body, "auth": login})

    def read_answer(self, response: Response) -> Outcome:
        if response.is_success or response.status_code == ALREADY_TAKEN:
            return Accepted()
        return Rejected(response.json()["message"])


ADAPTER = Android
