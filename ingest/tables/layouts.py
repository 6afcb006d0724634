"""How other products lay out their exports. To read another, add it to `LAYOUTS`.

Headings are given as regular expressions with spaces between them. They match a folded heading, which has
no capitals, spaces or punctuation.
"""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

OUT = r"out(going|bound.*|box)?|sent|mt|drafts?|sortants?|envoy[ée]e?s?|enviados?|salientes?|صادرة?"
FILLED = r"(?!null$).+"


def _from_hex(cell: str) -> str:
    with suppress(ValueError):
        return bytes.fromhex(cell).decode("utf-16-be")
    return cell


def _from_commas(cell: str) -> str:
    return html.unescape(cell).replace(",", ";")


@dataclass(frozen=True)
class Layout:
    name: str
    known_by: str  # Each of these is in the header.
    columns: Mapping[str, str] = field(default_factory=dict)  # Best first, and before the usual synonyms.
    more: Mapping[str, str] = field(default_factory=dict)  # They add labels, or else fill an empty cell.
    ignored: str = ""  # They would pass for one of our columns.
    # A row is one of our own replies if it fits one of these, which give a pattern for each heading's cell.
    outgoing: Sequence[Mapping[str, str]] = ()
    decoders: Mapping[str, Callable[[str], str]] = field(default_factory=dict)  # by heading
    in_utc: str = ".*utc"  # Dates that name no zone.
    scheme: str = ""  # It says what kind of address the sender's is.
    parts: str = ""  # It holds the header of one part of a long message.
    guessed: tuple[str, ...] = ()  # Columns to find by their cells, if no heading names them.


LAYOUTS = [
    Layout("SMS Triage", "sendercode receivedat text"),
    Layout(
        "RapidPro",
        "contactuuid text",
        {"sender": "urnvalue urn anonvalue contact"},
        ignored="labels",  # They mark a few rows, and are no coding of the rest.
        # An anonymous workspace gives an id that only looks like a phone number.
        decoders={"anonvalue": lambda cell: f"Contact {cell}"},
        scheme="urnscheme urntype contacttype",
    ),
    Layout("Twilio", "accountsid body"),
    Layout(
        "FrontlineSMS 2",
        "source(mobile)? text datecreated",
        {"sender": "sourcemobile source", "id": "databaseid"},
        outgoing=[
            {"destination(mobile)?": r"\[.+\]"},
            {"source(mobile)?": "|null", "destination(mobile)?": r".*\d.*"},
        ],
    ),
    Layout(
        "FrontlineSMS 1",
        "(message)?type sender(number)? recipient(number)?",
        outgoing=[{"(message)?type": OUT}],
    ),
    Layout(
        "Gammu",
        "textdecoded|udh (sender|destination)number",
        {"text": "textdecoded text", "sent_at": "receivingdatetime updatedindb"},
        outgoing=[{"destinationnumber": FILLED}],
        decoders={"text": _from_hex},
        parts="udh",
    ),
    Layout(
        "Android",
        "address body type|date|msgbox",
        {"sender": "address", "sent_at": "date"},
        # 1 is the inbox. The others are sent, draft, outbox, failed and queued.
        outgoing=[{"type": rf"[2-6](\.0)?|{OUT}"}, {"msgbox": "[2-5]"}],
    ),
    Layout(
        "KoboToolbox",
        "submission(time|date) uuid|id|index|key",
        {
            "sent_at": "submissiontime submissiondate",
            "id": "id uuid key",
            "sender": ".*(phone|mobile|contact)(number|no) .*numerodetel.* .*رقمالهاتف",
        },
        in_utc="submissiontime",
        guessed=("text",),  # Its headings are the form's questions.
    ),
    Layout(
        "Ushahidi",
        "incidenttitle description",
        {"text": "description", "sent_at": "incidentdate", "id": "serial incidentid"},
        more={"text": "incidenttitle"},
        decoders={"description|incidenttitle|location": html.unescape, "category": _from_commas},
    ),
    Layout(
        "Ushahidi",
        "postdate(utc)? title|survey|poststatus",
        {
            "text": "description content unstructureddescription title",
            "sent_at": "postdate(utc)?",
            "id": "postid",
            "sender": "contact",
            "categories": "(categories|tags)0?",
        },
        more={"text": "(unstructured)?description title", "categories": r"(categories|tags)\d+"},
        decoders={"categories|tags": _from_commas},
        in_utc="postdate(utc)?",
    ),
    # Any other list of senders' messages.
    Layout(
        "",
        "from|sender.*|phone.*|mobile.*|number|telephone|numero.*|expediteur",
        outgoing=[{"(message)?type|folder|(mail)?box": OUT}],
    ),
]
PLAIN = Layout("", "")
ANY_OUTGOING = {"(message)?direction|sens": OUT}


def find(patterns: str, folded: Sequence[str]) -> list[int]:
    """The positions of the headings that match, those of the first pattern first."""
    return [
        position
        for pattern in map(re.compile, patterns.split())
        for position, heading in enumerate(folded)
        if pattern.fullmatch(heading)
    ]


def layout_of(folded: Sequence[str]) -> Layout:
    fitting = (each for each in LAYOUTS if all(find(needed, folded) for needed in each.known_by.split()))
    return next(fitting, PLAIN)
