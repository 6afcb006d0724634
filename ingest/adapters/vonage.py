"""Vonage's SMS API. An account can also be set to post in the format of its Messages API."""

import hashlib
import hmac
import json
from collections import defaultdict
from datetime import timedelta

from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from django.utils.translation import gettext_lazy as _

from ingest.adapters.base import (
    Accepted,
    Adapter,
    Call,
    Event,
    Label,
    Option,
    Outcome,
    Part,
    Rejected,
    Report,
    Response,
    RetryLater,
    State,
    Text,
)
from ingest.attachments import UNKNOWN, file_at, position_at
from ingest.crypto import same_secret
from ingest.intake import Incoming
from ingest.payloads import Fields, Hook, is_recent, read_json, read_time
from ingest.segments import is_gsm

OLDEST_SIGNATURE = timedelta(hours=25)  # Vonage posts again for a day.
SEPARATORS = str.maketrans("&=", "__")
ABOUT_THE_ACCOUNT = {"1", "4", "9"}  # throttled, wrong login, no balance
WORTH_ANOTHER_TRY = {*ABOUT_THE_ACCOUNT, "5"}  # an internal error
PHONE_CHANNELS = ("", "sms", "mms", "rcs")
LONGEST_TTL_SECONDS = 7 * 24 * 3600


class Vonage(Adapter):
    label = "Vonage"
    signing_secret = _("Signature secret")
    # Vonage signs only once its support has switched that on.
    without_secret = {"signed": "no"}
    asks_for = (
        Option("api_key", _("API key")),
        Option("api_secret", _("API secret"), secret=True),
        Option("from", _("Your number or sender ID")),
        Option(
            "signed",
            _("Vonage signs this account's webhooks"),
            default="maybe",
            choices=("maybe", "yes", "no"),
        ),
        Option("api_url", _("API address"), default="https://rest.nexmo.com"),
    )
    statuses = {
        **dict.fromkeys(["accepted", "buffered", "submitted"], State.SENT),
        "delivered": State.DELIVERED,
        **dict.fromkeys(["expired", "failed", "rejected", "undeliverable"], State.FAILED),
    }

    @property
    def signs(self) -> bool:
        return self.options["signed"] != "no"

    def must_sign(self, hook: Hook | None = None) -> bool:
        """A signature that is there must be right."""
        has_signature = hook is not None and ("sig" in hook.fields or bool(_token(hook)))
        return self.options["signed"] == "yes" or (self.signs and has_signature)

    def answers(self, scheme: str) -> bool:
        return self.reaches(scheme)  # We send only through the SMS API.

    def instructions(self, url: str) -> list[tuple[Label, str]]:
        return [(_("In the SMS API settings, set the inbound SMS webhook to:"), url)]

    def is_signed(self, hook: Hook, secret: str) -> bool:
        if token := _token(hook):
            return _is_token_for(hook.body, token, secret)
        values = {
            name: value if isinstance(value, str) else json.dumps(value)
            for name, value in hook.fields.values.items()
        }
        given = values.pop("sig", "").lower()
        joined = "".join(f"&{name}={values[name].translate(SEPARATORS)}" for name in sorted(values))
        signed, key = joined.encode(errors="replace"), secret.encode()
        # An account uses one of five methods, and each needs the secret.
        expected = [hashlib.md5(signed + key).hexdigest()]
        expected += [hmac.digest(key, signed, method).hex() for method in ("md5", "sha1", "sha256", "sha512")]
        is_fresh = is_recent(values.get("timestamp", ""), OLDEST_SIGNATURE)
        return is_fresh and any(same_secret(given, signature) for signature in expected)

    def read(self, hook: Hook) -> list[Event]:
        fields = hook.fields
        if "status" in fields:
            reason = f"Vonage error {fields['err-code']}" if fields["err-code"] not in ("", "0") else ""
            external_id = fields["messageId"] or fields["message_uuid"]
            return [
                Report(fields["status"], external_id, fields["client-ref"] or fields["client_ref"], reason)
            ]
        if "message_uuid" in fields:
            return [_from_messages_api(fields)]
        text = fields["data"] if fields["type"] == "binary" else fields.need("text")
        sender, sent_at = _with_plus(fields["msisdn"]), read_time(fields["message-timestamp"])
        message = Incoming(text, sender, fields["messageId"], sent_at, receiver=fields["to"])
        position, total = fields["concat-part"][:9], fields["concat-total"][:9]
        if position.isdecimal() and total.isdecimal():
            return [Part(message, fields["concat-ref"], int(position), int(total))]
        return [message]

    def call_to_send(self, text: Text) -> Call:
        form = {
            "api_key": self.options["api_key"],
            "api_secret": self.options["api_secret"],
            "from": (text.origin or self.options["from"]).removeprefix("+"),
            "to": text.to.removeprefix("+"),
            "text": text.body,
            "type": "text" if is_gsm(text.body) else "unicode",
            "ttl": min(text.seconds_left, LONGEST_TTL_SECONDS) * 1000,
            # Every field of a report is signed, so our reference cannot be added to the URL.
            "callback": text.report_url.partition("?")[0],
            "client-ref": text.reference,
        }
        return Call("POST", self.api("/sms/json"), {"data": form})

    def read_answer(self, response: Response) -> Outcome:
        # A failure comes as 200 too, for each part.
        parts = response.json()["messages"]
        failed = [part for part in parts if str(part["status"]) != "0"]
        if not failed:
            return (
                Accepted([part["message-id"] for part in parts])
                if parts
                else Rejected("No part was accepted.")
            )
        reason = f"Vonage status {failed[0]['status']}: {failed[0].get('error-text', '')}"
        none_went = all(str(part["status"]) in WORTH_ANOTHER_TRY for part in parts)
        is_general = str(failed[0]["status"]) in ABOUT_THE_ACCOUNT
        return RetryLater(reason, is_general=is_general) if none_went else Rejected(reason)


def _from_messages_api(fields: Fields) -> Incoming:
    channel, kind, sender = fields["channel"], fields["message_type"], fields["from"]
    # Another channel's id is no phone number, however much it looks like one.
    sender = _with_plus(sender) if channel in PHONE_CHANNELS else f"{channel.partition('_')[0]}:{sender}"
    content = defaultdict(str, fields.written(kind))
    if kind == "location":
        attachments = [position_at(content["lat"], content["long"], content["name"])]
    elif "url" in content:
        attachments = [file_at(content["url"], kind)]
    else:
        attachments = [] if "text" in fields else [UNKNOWN]
    text, sent_at = fields["text"] or content["caption"], read_time(fields["timestamp"])
    return Incoming(
        text, sender, fields["message_uuid"], sent_at, receiver=fields["to"], attachments=attachments
    )


def _with_plus(number: str) -> str:
    return f"+{number}" if number.isdecimal() else number


def _token(hook: Hook) -> str:
    scheme, _space, token = hook.headers.get("Authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else ""


def _is_token_for(body: bytes, token: str, secret: str) -> bool:
    """The Messages API sends a JWT with the body's hash. It is HS256, whatever its header may say."""
    signed, _dot, signature = token.rpartition(".")
    expected = hmac.digest(secret.encode(), signed.encode(errors="replace"), "sha256")
    if not same_secret(signature, urlsafe_base64_encode(expected)):
        return False
    claims = Fields(read_json(urlsafe_base64_decode(signed.partition(".")[2])))
    is_same_body = claims["payload_hash"] in ("", hashlib.sha256(body).hexdigest())
    return is_same_body and is_recent(claims["iat"], OLDEST_SIGNATURE)


ADAPTER = Vonage
