import math
from urllib.parse import urlencode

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
    State,
    Text,
)
from ingest.intake import Incoming
from ingest.limits import MAX_SEGMENTS
from ingest.payloads import Fields, Hook, read_form, read_time
from ingest.segments import is_gsm

UCS2 = "2"
# The elements of a part's header that number it, and the bytes that their reference takes.
REFERENCE_BYTES = {0x00: 1, 0x08: 2}

SERVICE = """group = sms-service
keyword = default
catch-all = true
max-messages = 0
omit-empty = true
get-url = "{url}"
"""
RETRIES = "http-request-retry = 1000\nhttp-queue-delay = 30"
USER = f"max-messages = {MAX_SEGMENTS}\nconcatenation = true"


class Kannel(Adapter):
    label = "Kannel"
    # %b is the text as it came. %a would squeeze bytes that look like spaces.
    url_suffix = "?I=%I&p=%p&P=%P&b=%b&c=%c&C=%C&T=%T&u=%u"
    asks_for = (
        Option("api_url", _("Address of smsbox, such as http://127.0.0.1:13013")),
        Option("username", _("Username")),
        Option("password", _("Password"), secret=True),
        Option("from", _("Short code or sender ID"), needed=False),
        Option("smsc", _("SMSC id to send through"), needed=False),
    )
    statuses = {"1": State.DELIVERED, "2": State.FAILED, "4": State.SENT, "8": State.SENT, "16": State.FAILED}

    def instructions(self, url: str) -> list[tuple[Label, str]]:
        return [
            (
                _("Add this group to kannel.conf. It keeps our answers from being texted:"),
                SERVICE.format(url=url),
            ),
            (_("Add to the smsbox group, or a message is lost while this server is down:"), RETRIES),
            (_("Add to the sendsms-user group, or long replies are cut:"), USER),
            (
                _("Add to the core group, so that a missing part holds nothing up:"),
                "sms-combine-concatenated-mo-timeout = 60",
            ),
        ]

    def read(self, hook: Hook) -> list[Event]:
        fields = Fields(dict(hook.query_pairs))
        if "status" in fields:
            return [Report(fields["status"], reference=hook.reference)]
        fields.need("b")
        # The text may be UTF-16, so it has to be unquoted to bytes.
        raw = {name: value.encode("latin-1") for name, value in read_form(hook.query, "latin-1")}
        is_wide = fields["c"] == UCS2 or fields["C"].upper() == "UTF-16BE"
        text = _from_utf16(raw["b"]) if is_wide else raw["b"].decode(errors="replace")
        message = Incoming(text, fields["p"], fields["I"], read_time(fields["T"]), receiver=fields["P"])
        return [_as_part(message, raw.get("u", b"")) or message]

    def call_to_send(self, text: Text) -> Call:
        query = {
            "username": self.options["username"],
            "password": self.options["password"],
            "from": text.origin or self.options["from"],
            "smsc": self.options["smsc"],
            "to": text.to,
            "validity": math.ceil(text.seconds_left / 60),
            "dlr-mask": 31,
            "dlr-url": f"{text.report_url}&status=%d",
        }
        if is_gsm(text.body):
            query |= {"text": text.body, "charset": "UTF-8"}
        else:
            query |= {"text": text.body.encode("utf-16-be"), "coding": UCS2}
        filled = {name: value for name, value in query.items() if value}
        return Call("GET", self.api(f"/cgi-bin/sendsms?{urlencode(filled)}"), {})

    def blames_the_text(self, response: Response) -> bool:
        return response.text.startswith("Not routable")  # It comes as 403, like a wrong login.

    def read_answer(self, response: Response) -> Outcome:
        return Accepted() if response.is_success else Rejected(f"Kannel: {response.text}")


def _from_utf16(raw: bytes) -> str:
    """Half a surrogate pair is kept, since the next part may bring the other half."""
    whole = len(raw) // 2 * 2
    return raw[:whole].decode("utf-16-be", "surrogatepass") + "\ufffd" * (len(raw) - whole)


def _as_part(message: Incoming, header: bytes) -> Part | None:
    """Kannel joins parts itself, but gives up on an incomplete set and passes those on one by one."""
    rest = header[1:]
    while len(rest) >= 2:
        kind, element, rest = rest[0], rest[2 : 2 + rest[1]], rest[2 + rest[1] :]
        if kind in REFERENCE_BYTES and len(element) == REFERENCE_BYTES[kind] + 2:
            return Part(message, element[:-2].hex(), position=element[-1], total=element[-2])
    return None


ADAPTER = Kannel
