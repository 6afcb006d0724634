import base64
import hmac
import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property
from urllib.parse import quote, urlencode, urlsplit

from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.adapters.base import (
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
    Report,
    Response,
    RetryLater,
    State,
    Text,
)
from ingest.attachments import Attached, file_at, position_at
from ingest.crypto import same_secret
from ingest.intake import Incoming
from ingest.limits import MAX_ATTACHMENTS
from ingest.payloads import Fields, Hook
from lexicons.numbers import TEL, WHATSAPP

OPTED_OUT = "21610"
QUEUE_FULL = ("21611", "30001")
LONGEST_VALIDITY_SECONDS = 36_000
OPT_OUT_TYPES = {"STOP": True, "START": False}
PAGE_SIZE = 200
# The numbers that this many of the latest messages were written to count as ours.
RECENT_MESSAGES, RECENT = 1000, timedelta(days=30)
ACCOUNT_IN_URL = re.compile(r"/Accounts/(\w+)/")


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
        PULL,
    )
    statuses = {
        **dict.fromkeys(["accepted", "scheduled", "queued", "sending", "sent"], State.SENT),
        **dict.fromkeys(["delivered", "read"], State.DELIVERED),
        **dict.fromkeys(["undelivered", "failed", "canceled"], State.FAILED),
    }

    @property
    def pulls(self) -> bool:
        return bool(self.options["account_sid"]) and self.options["pull"] == "yes"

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
        if fields["MessageStatus"] not in ("", "received") and "Body" not in fields:
            code = fields["ErrorCode"]
            reason = code and f"Twilio error {code}"
            return [
                Report(
                    fields["MessageStatus"], fields["MessageSid"], hook.reference, reason, code == OPTED_OUT
                )
            ]
        # A picture or a position may have no body, and then only its sender shows that it is a message.
        sender = fields["From"] if "Body" in fields else fields.need("From")
        return [
            Incoming(
                fields["Body"],
                sender,
                fields["MessageSid"],
                receiver=fields["To"],
                attachments=_attachments(fields),
                opts_out=OPT_OUT_TYPES.get(fields["OptOutType"]),
            )
        ]

    def acknowledge(self) -> HttpResponse:
        return HttpResponse("<Response/>", content_type="text/xml")

    def call_to_send(self, text: Text) -> Call:
        origin = text.origin or self.options["from"]
        form = {
            "To": re.sub(r"^whatsapp:(?=\d)", "whatsapp:+", text.to),
            "MessagingServiceSid" if _is_service(origin) else "From": origin,
            "Body": text.body,
            "StatusCallback": text.report_url,
            "ValidityPeriod": min(text.seconds_left, LONGEST_VALIDITY_SECONDS),
        }
        return Call("POST", self._messages(".json"), {"data": form, "auth": self._login()})

    def blames_the_text(self, response: Response) -> bool:
        """The codes from 20000 to 20999 concern the account."""
        return response.status_code == 403 and int(response.json()["code"]) // 1000 != 20

    def read_answer(self, response: Response) -> Outcome:
        answer = response.json()
        if response.is_success and self.statuses.get(answer["status"]) != State.FAILED:
            return Accepted([answer["sid"]])
        code = str(answer.get("code") or answer.get("error_code"))
        reason = f"Twilio error {code}: {answer.get('message') or answer.get('error_message')}"
        return RetryLater(reason) if code in QUEUE_FULL else Rejected(reason, opted_out=code == OPTED_OUT)

    def lines(self) -> list[str]:
        """The account's other numbers may belong to other programmes. A service has no list of its own."""
        return [""] if _is_service(self.options["from"]) else self._numbers

    def call_to_pull(self, line: str, after: datetime, cursor: str) -> Call:
        query = {"DateSent>": after.strftime("%Y-%m-%dT%H:%M:%SZ"), "PageSize": PAGE_SIZE}
        url = self._messages(f".json?{cursor or urlencode(query | ({'To': line} if line else {}))}")
        return Call("GET", url, {"auth": self._login()})

    def read_page(self, response: Response) -> Page:
        page = response.json()
        return Page(page["messages"], page.get("next_page_uri"))

    def read_listed(self, fields: Fields) -> Incoming | ListedText | None:
        sid, sent_at = fields.need("sid"), _read_date(fields["date_sent"] or fields["date_created"])
        if fields["direction"] != "inbound":  # Only its time is of use, since reports come by webhook.
            return ListedText(Incoming("", sent_at=sent_at), fields["status"])
        origin = self.options["from"]
        is_foreign = _is_service(origin) and fields["messaging_service_sid"] != origin
        if fields["status"] == "receiving" or (is_foreign and fields["to"] not in self._numbers):
            return None
        # The list gives only the number of files. Each is found later, by its place in their own list.
        listing = self._messages(f"/{quote(sid, safe='')}/Media.json")
        files = [file_at(f"{listing}#{index}") for index in range(_count(fields["num_media"]))]
        return Incoming(
            fields["body"], fields["from"], sid, sent_at, receiver=fields["to"], attachments=files
        )

    def login_for_file(self, url: str) -> tuple[str, str]:
        """A gateway that only receives has no account among its options, but a file's address names it."""
        named = ACCOUNT_IN_URL.search(url)
        username, password = self._login()
        return username or (named[1] if named else ""), password

    def file_listed_in(self, url: str, content: bytes) -> str | None:
        listing, _mark, index = url.partition("#")
        if not listing.endswith("/Media.json"):
            return None
        sid = json.loads(content)["media_list"][int(index)]["sid"]
        return f"{listing.removesuffix('.json')}/{quote(sid, safe='')}"

    @cached_property
    def _numbers(self) -> list[str]:
        """Our own number, and those whose webhooks have lately led here."""
        recent = self.gateway.messages.filter(received_at__gt=timezone.now() - RECENT).order_by(
            "-received_at"
        )
        numbers = {self.options["from"], *recent.values_list("receiver", flat=True)[:RECENT_MESSAGES]}
        return sorted(each for each in numbers if re.fullmatch(r"([a-z]+:)?\+?[\d ()-]+", each))

    def _messages(self, rest: str) -> str:
        return self.api(f"/2010-04-01/Accounts/{quote(self.options['account_sid'], safe='')}/Messages{rest}")

    def _login(self) -> tuple[str, str]:
        username = self.options["key_sid"] or self.options["account_sid"]
        return username, self.options["key_secret"] or self.gateway.secret


def _attachments(fields: Fields) -> list[Attached]:
    found = [
        file_at(fields[f"MediaUrl{index}"], fields[f"MediaContentType{index}"])
        for index in range(_count(fields["NumMedia"]))
    ]
    if fields["Latitude"] or fields["Longitude"]:
        label = ", ".join(filter(None, [fields["Label"], fields["Address"]]))
        found.insert(0, position_at(fields["Latitude"], fields["Longitude"], label))
    return found


def _count(written: str) -> int:
    return min(int(written[:9]), MAX_ATTACHMENTS) if written.isdecimal() else 0


def _read_date(written: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(written)
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    return None


def _is_service(origin: str) -> bool:
    return origin.startswith("MG") and len(origin) == 34


def _with_and_without_port(url: str) -> list[str]:
    parts = urlsplit(url)
    host = parts.netloc.removesuffix(f":{parts.port}")
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return [parts._replace(netloc=netloc).geturl() for netloc in (host, f"{host}:{port}")]


ADAPTER = Twilio
