"""The inputs and outputs of an adapter. An adapter only translates; shared code decides and stores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

from django.http import HttpResponse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from ingest.intake import Incoming
from ingest.models import Gateway, Outgoing
from ingest.payloads import Fields, Hook
from lexicons.numbers import TEL

if TYPE_CHECKING:
    import httpx

State = Outgoing.State
Label = str | Promise
Response: TypeAlias = "httpx.Response"  # The web process does without the HTTP client.


class Option(NamedTuple):
    """Something that an admin fills in."""

    name: str
    label: Label
    needed: bool = True  # for sending
    secret: bool = False  # never shown again
    default: str = ""
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Part:
    """One part of a long message, which we join."""

    content: Incoming
    reference: str
    position: int  # from 1
    total: int


@dataclass(frozen=True)
class Report:
    """What became of a text that we sent. It names the gateway's id, our reference, or both."""

    status: str
    external_id: str = ""
    reference: str = ""
    reason: str = ""
    opted_out: bool = False
    part: str = ""  # Tells the reports on a text's parts apart, if the parts share one id.


@dataclass(frozen=True)
class OptOut:
    number: str


class ListedText(NamedTuple):
    """A text that the gateway lists as sent, with nothing to say whether it is ours."""

    content: Incoming  # whose sender is the recipient
    status: str


Event = Incoming | Part | Report | OptOut


@dataclass(frozen=True)
class Text:
    to: str
    body: str
    origin: str  # our number or short code; may be empty
    reference: str
    report_url: str
    seconds_left: int


@dataclass(frozen=True)
class Call:
    """An HTTP request for the core to make. `arguments` are those of `httpx.request`."""

    method: str
    url: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Accepted:
    external_ids: Sequence[str] = ()


@dataclass(frozen=True)
class Rejected:
    """It was certainly not sent, and another try would fail too."""

    reason: str
    opted_out: bool = False


@dataclass(frozen=True)
class RetryLater:
    """It was certainly not sent, and another try may succeed."""

    reason: str
    seconds: float = 0
    is_general: bool = True  # False if the cause may lie with this one text or its recipient.


@dataclass(frozen=True)
class Uncertain:
    """It may or may not have been sent."""

    reason: str
    seconds: float = 0
    is_general: bool = True


Outcome = Accepted | Rejected | RetryLater | Uncertain


class Page(NamedTuple):
    """A page of the gateway's list of messages, newest first."""

    items: list[Any]
    next_url: str | None


PULL = Option("pull", _("Fetch the messages that its webhook missed"), default="yes", choices=("yes", "no"))
MEDIA_URL = Option("media_url", _("Address of its files, if they are on a private network"), needed=False)


class Adapter:
    label: ClassVar[Label]
    asks_for: ClassVar[Sequence[Option]] = ()
    statuses: ClassVar[Mapping[str, State]] = {}  # its delivery statuses in lower case, and ours
    signing_secret: ClassVar[Label] = ""  # what the gateway calls it; empty if it does not sign
    without_secret: ClassVar[Mapping[str, str]] = {}  # its options if it is added with no signing secret
    url_suffix: ClassVar[str] = ""
    reports_each_part: ClassVar[bool] = False  # under the one id of the whole text

    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self.options = {option.name: option.default for option in self.asks_for} | gateway.options

    @property
    def signs(self) -> bool:
        """Whether the secret is the one that the gateway signs with. Any other is part of the URL."""
        return bool(self.signing_secret)

    def must_sign(self, hook: Hook | None = None) -> bool:
        """If the gateway only may sign, its URL carries a secret too."""
        return self.signs

    @property
    def deduplicates(self) -> bool:
        """Whether it sends one SMS however often it is given the same reference."""
        return False

    @property
    def can_send(self) -> bool:
        """An adapter that has no options for sending can only receive."""
        needed = [self.options[option.name] for option in self.asks_for if option.needed]
        return bool(needed) and all(needed)

    @property
    def pulls(self) -> bool:
        return False

    def reaches(self, scheme: str) -> bool:
        """Whether it can start a conversation with an address of this kind."""
        return scheme == TEL

    def answers(self, scheme: str) -> bool:
        """Whether it can answer a message that it brought from an address of this kind."""
        return True

    def api(self, path: str) -> str:
        return self.options["api_url"].rstrip("/") + path

    def instructions(self, url: str) -> list[tuple[Label, str]]:
        """Each step of the set-up at the gateway, with what to paste there."""
        raise NotImplementedError

    def is_signed(self, hook: Hook, secret: str) -> bool:
        return False

    def read(self, hook: Hook) -> Sequence[Event]:
        """Raises InputError, which never quotes the request, if it makes no sense."""
        raise NotImplementedError

    def acknowledge(self) -> HttpResponse:
        """The answer once all is stored. Some gateways would text its body to the sender."""
        return HttpResponse(content_type="text/plain")

    def refuse(self, status: int, cause: str) -> HttpResponse:
        """The cause is on the gateway's page; a body could be texted to the sender."""
        return HttpResponse(status=status, content_type="text/plain")

    def call_to_send(self, text: Text) -> Call:
        raise NotImplementedError

    def blames_the_text(self, response: Response) -> bool:
        """Whether an answer such as 403, which usually concerns the gateway, is for `read_answer`."""
        return False

    def read_answer(self, response: Response) -> Outcome:
        """The core has dealt with 401, 403, 429 and 5xx. An unreadable answer counts as uncertain."""
        raise NotImplementedError

    def lines(self) -> list[str]:
        """Our addresses, if the gateway has a list of messages for each."""
        return [""]

    def call_to_pull(self, line: str, after: datetime, cursor: str) -> Call:
        """`cursor` is the query of the last page's `next_url`, or empty for the first page."""
        raise NotImplementedError

    def read_page(self, response: Response) -> Page:
        raise NotImplementedError

    def read_listed(self, fields: Fields) -> Incoming | ListedText | None:
        """One item of a page. None if it is not ours."""
        raise NotImplementedError

    def login_for_file(self, url: str) -> tuple[str, str] | None:
        """It is sent only to the server of `api_url`."""
        return None

    def file_listed_in(self, url: str, content: bytes) -> str | None:
        """The address of the file, if `url` gave only a list of files."""
        return None
