import base64
import hmac
import re
from urllib.parse import quote, urlsplit

from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from ingest.adapters.base import (
    Accepted,
    Adapter,
    Call,
    Event,
    Label,
    Option,
    OptOut,
    Outcome,
    Rejected,
    Report,
    Response,
    RetryLater,
    State,
    Text,
)
from ingest.crypto import same_secret
from ingest.intake import Incoming
from ingest.payloads import Hook
from lexicons.numbers import TEL, WHATSAPP

OPTED_OUT = "21610"
QUEUE_FULL = ("21611", "30001")
LONGEST_VALIDITY_SECONDS = 36_000


class Twilio(Adapter):
    label = "Twilio"
    signing_secret = _("Auth token")
    # By default Twilio does not post again after an error answer.
    url_suffix = "#rc=3&rp=all"
    asks_for = (
        Option("account_sid", _("Account SID")),
        Option("from", _("Your number or Messaging Service SID")),
        Option("key_sid", _("API key SID, to send without the auth token"), needed=False),
        Option("key_secret", _("API key secret"), needed=False, secret=True),
        Option("api_url", _("API address"), default="https://api.twilio.com"),
    )
    statuses = {
        **dict.fromkeys(["accepted", "scheduled", "queued", "sending", "sent"], State.SENT),
        **dict.fromkeys(["delivered", "read"], State.DELIVERED),
        **dict.fromkeys(["undelivered", "failed", "canceled"], State.FAILED),
    }

    def reaches(self, scheme: str) -> bool:
        """Twilio sends on the channel of our own address. A Messaging Service may have both kinds."""
        origin = self.options["from"]
        channel, _colon, value = origin.partition(":")
        return scheme in (TEL, WHATSAPP) if _is_service(origin) else scheme == (channel if value else TEL)

    def instructions(self, url: str) -> list[tuple[Label, str]]:
        return [(_("In the number's messaging settings, set “A message comes in” to a POST webhook:"), url)]

    def is_signed(self, hook: Hook, secret: str) -> bool:
        uses_shared_key = (
            "HMAC_SHA256" in hook.headers.get("X-Twilio-Webhooks-Signature-Settings", "").upper()
        )
        fields = "".join(name + value for name, value in sorted(set(hook.form_pairs)))
        digests = (
            hmac.digest(secret.encode(), (url + fields).encode(), "sha256" if uses_shared_key else "sha1")
            for url in _with_and_without_port(hook.public_url)
        )
        given = hook.headers.get("X-Twilio-Signature", "")
        return any(same_secret(given, base64.b64encode(digest).decode()) for digest in digests)

    def read(self, hook: Hook) -> list[Event]:
        # Twilio posts forms, and only a form's fields are signed.
        fields = hook.form_fields
        if "MessageStatus" in fields and "Body" not in fields:
            code = fields["ErrorCode"]
            reason = code and f"Twilio error {code}"
            return [
                Report(
                    fields["MessageStatus"], fields["MessageSid"], hook.reference, reason, code == OPTED_OUT
                )
            ]
        message = Incoming(fields.need("Body"), fields["From"], fields["MessageSid"], receiver=fields["To"])
        return [message, OptOut(fields["From"])] if fields["OptOutType"] == "STOP" else [message]

    def acknowledge(self) -> HttpResponse:
        return HttpResponse("<Response/>", content_type="text/xml")

    def call_to_send(self, text: Text) -> Call:
        account = self.options["account_sid"]
        origin = text.origin or self.options["from"]
        form = {
            "To": re.sub(r"^whatsapp:(?=\d)", "whatsapp:+", text.to),
            "MessagingServiceSid" if _is_service(origin) else "From": origin,
            "Body": text.body,
            "StatusCallback": text.report_url,
            "ValidityPeriod": min(text.seconds_left, LONGEST_VALIDITY_SECONDS),
        }
        login = (self.options["key_sid"] or account, self.options["key_secret"] or self.gateway.secret)
        url = self.api(f"/2010-04-01/Accounts/{quote(account, safe='')}/Messages.json")
        return Call("POST", url, {"data": form, "auth": login})

    def read_answer(self, response: Response) -> Outcome:
        answer = response.json()
        if response.is_success and self.statuses.get(answer["status"]) != State.FAILED:
            return Accepted([answer["sid"]])
        code = str(answer.get("code") or answer.get("error_code"))
        reason = f"Twilio error {code}: {answer.get('message') or answer.get('error_message')}"
        return RetryLater(reason) if code in QUEUE_FULL else Rejected(reason, opted_out=code == OPTED_OUT)


def _is_service(origin: str) -> bool:
    return origin.startswith("MG") and len(origin) == 34


def _with_and_without_port(url: str) -> list[str]:
    parts = urlsplit(url)
    host = parts.netloc.removesuffix(f":{parts.port}")
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return [parts._replace(netloc=netloc).geturl() for netloc in (host, f"{host}:{port}")]


ADAPTER = Twilio
