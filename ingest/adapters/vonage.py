import hashlib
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
    Part,
    Rejected,
    Report,
    Response,
    RetryLater,
    State,
    Text,
)
from ingest.crypto import same_secret
from ingest.intake import Incoming
from ingest.payloads import Hook, is_recent, read_time
from ingest.segments import is_gsm

OLDEST_SIGNATURE = timedelta(hours=25)  # Vonage posts again for a day.
SEPARATORS = str.maketrans("&=", "__")
WORTH_ANOTHER_TRY = {"1", "4", "9"}  # throttled, wrong login, no balance
LONGEST_TTL_SECONDS = 7 * 24 * 3600


class Vonage(Adapter):
    label = "Vonage"
    signing_secret = _("Signature secret")
    asks_for = (
        Option("api_key", _("API key")),
        Option("api_secret", _("API secret"), secret=True),
        Option("from", _("Your number or sender ID")),
        Option("signed", _("Vonage signs this account's webhooks"), default="yes", choices=("yes", "no")),
        Option("api_url", _("API address"), default="https://rest.nexmo.com"),
    )
    statuses = {
        **dict.fromkeys(["accepted", "buffered"], State.SENT),
        "delivered": State.DELIVERED,
        **dict.fromkeys(["expired", "failed", "rejected"], State.FAILED),
    }

    @property
    def signs(self) -> bool:
        return self.options["signed"] == "yes"

    def instructions(self, url: str) -> list[tuple[Label, str]]:
        return [(_("In the SMS API settings, set the inbound SMS webhook to:"), url)]

    def is_signed(self, hook: Hook, secret: str) -> bool:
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
            return [Report(fields["status"], fields["messageId"], fields["client-ref"], reason)]
        text = fields["data"] if fields["type"] == "binary" else fields.need("text")
        sender = f"+{fields['msisdn']}" if fields["msisdn"].isdecimal() else fields["msisdn"]
        sent_at = read_time(fields["message-timestamp"])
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
        return RetryLater(reason) if none_went else Rejected(reason)


ADAPTER = Vonage
