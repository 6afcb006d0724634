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
from ingest.intake import Incoming
from ingest.payloads import Hook, read_time

LIVE_URL = "https://api.africastalking.com"
SANDBOX_URL = "https://api.sandbox.africastalking.com"
ACCEPTED, NO_BALANCE, OPTED_OUT = (100, 101, 102), 405, 406


class AfricasTalking(Adapter):
    label = "Africa's Talking"
    asks_for = (
        Option("username", _("Username")),
        Option("api_key", _("API key"), secret=True),
        Option("from", _("Short code or sender ID"), needed=False),
        Option("api_url", _("API address"), default=LIVE_URL),
    )
    statuses = {
        **dict.fromkeys(["sent", "submitted", "buffered"], State.SENT),
        "success": State.DELIVERED,
        **dict.fromkeys(["rejected", "failed", "expired", "absentsubscriber"], State.FAILED),
    }

    def instructions(self, url: str) -> list[tuple[Label, str]]:
        return [
            (
                _("Under SMS callback URLs, use this for incoming messages, delivery reports and opt-outs:"),
                url,
            )
        ]

    def read(self, hook: Hook) -> list[Event]:
        fields = hook.fields
        if "text" not in fields and "status" in fields:
            return [Report(fields["status"], fields.need("id"), reason=fields["failureReason"])]
        if "text" not in fields and "phoneNumber" in fields and "senderId" in fields:
            return [OptOut(fields["phoneNumber"])]
        sent_at = read_time(fields["date"])
        return [Incoming(fields.need("text"), fields["from"], fields["id"], sent_at, receiver=fields["to"])]

    def call_to_send(self, text: Text) -> Call:
        form = {"username": self.options["username"], "to": text.to, "message": text.body}
        if origin := text.origin or self.options["from"]:
            form["from"] = origin
        url = self.api("/version1/messaging")
        if self.options["username"] == "sandbox":
            url = url.replace(LIVE_URL, SANDBOX_URL)
        headers = {"apiKey": self.options["api_key"], "Accept": "application/json"}
        return Call("POST", url, {"data": form, "headers": headers})

    def read_answer(self, response: Response) -> Outcome:
        # A failure comes as 201 too.
        answer = response.json()["SMSMessageData"]
        if not answer["Recipients"]:
            return Rejected(answer.get("Message") or "No recipient was accepted.")
        recipient = answer["Recipients"][0]
        code, status = recipient.get("statusCode"), recipient["status"]
        if status == "Success" or code in ACCEPTED:
            return Accepted([] if recipient["messageId"] == "None" else [recipient["messageId"]])
        return RetryLater(status) if code == NO_BALANCE else Rejected(status, opted_out=code == OPTED_OUT)


ADAPTER = AfricasTalking
