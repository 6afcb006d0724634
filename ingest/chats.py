"""Reads group chats: a table with a row for each line, or a WhatsApp export."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable
from datetime import UTC
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ingest.tables.dates import DateOrder, orders_shown, parse_date
from ingest.tables.formats import SPREADSHEET_SIGNATURES, encoding_of
from ingest.tables.limits import MAX_ROWS, MEGABYTE, too_many_bytes
from ingest.tables.reader import Source, Upload, load_file, read_table
from ingest.tables.table import Table
from ingest.tables.values import quoted, tidy_name
from lexicons.errors import InputError
from lexicons.translation import gettext as _

MAX_EXPORT_BYTES = 50 * MEGABYTE
MAX_CHATS = 5000
SECONDS_A_DAY = 86_400
BEFORE_NOON = r"a\.? ?m\.?|ص|vorm\.|öö|上午|凌晨|早上|清晨|午前|오전|da manhã|da madrugada"
AFTER_NOON = r"p\.? ?m\.?|م|nachm\.|ös|下午|中午|傍晚|晚上|午後|오후|da tarde|da noite"
HALF = f"{BEFORE_NOON}|{AFTER_NOON}"
# Android writes `14/03/2026, 09:30 - Name: text`, and iOS `[14/03/2026, 09:30:05] Name: text` or, in older
# versions, `14.03.26 09.30.05: Name: text`. A language may put words before the time, such as `klo`.
STAMP = re.compile(
    r"\[?(?P<day>\d{1,4}[/.-] ?\d{1,2}[/.-] ?\d{1,4})\.?[,،]? (?P<before>(?:[^\W\d]{1,5}\.?,? ?){0,2})"
    r"(?P<clock>\d{1,2}(?:[:.]| h )\d\d(?:[:.]\d\d)?)"
    rf"(?: ?(?P<after>{HALF})| (?:h|uhr|ч\.|น\.))?(?P<end>\] | [-–] |: )",
    re.IGNORECASE,
)
UNKNOWN_STAMP = re.compile(r"\[?\d[^\n]{4,30}\d[:.]\d\d")
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\ufeff]")
SPEAKER = re.compile(r"(?:~ ?)?([^:]{1,100}?) ?:(?: |$)")
NOTICE = re.compile(r""".* (changed|created|added|removed) .*["“]""")  # A group's name may hold a colon.
NO_WORDS = re.compile(
    r"<[^<>]{1,60}(omitted|omis|omitido|edited|oculta)>|<attached: [^<>]{1,200}>|^\S+ \(file attached\)"
    r"|^(This message was deleted|You deleted this message|null)\.?$"
)
IOS_ATTACHMENT = re.compile(r"<.*>|.*\b(omitted|omise?|absente?|omitid[oa]|deleted)\b.*")


class ChatLine(NamedTuple):
    id: str
    speaker: str
    text: str
    seconds: float | None  # Unix time with the file's clock taken as UTC, or seconds since midnight.
    reply_to: tuple[str, ...]


def read_chats(source: Source, max_lines: int = MAX_ROWS) -> dict[str, list[ChatLine]]:
    """Each chat's lines, oldest first, by the chat's name. A file without names has one chat, ""."""
    upload = source if isinstance(source, Upload) else load_file(Path(source))
    try:
        export = _whatsapp_text(upload)
        if export is not None:
            return {"": _read_whatsapp(export, max_lines)}
    except InputError as error:
        raise InputError(f"{upload.name}: {error}.") from None
    table = read_table(upload, ("speaker", "text"), ("id", "time", "reply_to", "chat"))
    if max(Counter(table.column("chat")).values(), default=0) > max_lines:
        raise InputError(f"{upload.name}: {_too_long(max_lines)}.")
    return _table_chats(table)


def _too_long(max_lines: int) -> InputError:
    return InputError(_("a chat may have %s lines at most; split it") % f"{max_lines:,}")


def _table_chats(table: Table) -> dict[str, list[ChatLine]]:
    chats: dict[str, dict[str, ChatLine]] = {}
    speakers = _first_spellings(table.column("speaker"))
    for index, (row, id_, seconds) in enumerate(zip(table, table.ids(), table.seconds("time"), strict=True)):
        lines = chats.setdefault(row["chat"], {})
        if len(chats) > MAX_CHATS:
            raise table.error(index, _("there are more than %s chats; split the file") % f"{MAX_CHATS:,}")
        line = ChatLine(id_, speakers[row["speaker"]], row["text"], seconds, tuple(row["reply_to"].split()))
        if lines.setdefault(id_, line) != line:
            raise table.error(index, _("id %s is used by an earlier line of the same chat") % quoted(id_))
    return {name: _oldest_first(list(lines.values())) for name, lines in chats.items()}


def _first_spellings(names: Iterable[str]) -> dict[str, str]:
    """A name that is typed again in another case or width, or with a full stop, is the same speaker."""
    first: dict[str, str] = {}
    return {name: first.setdefault(tidy_name(name).casefold(), name) for name in dict.fromkeys(names)}


def _oldest_first(lines: list[ChatLine]) -> list[ChatLine]:
    """Times of day alone cannot order a chat that passes midnight, so there the file's order stands."""
    times = [line.seconds or 0 for line in lines]
    if min(times) <= SECONDS_A_DAY:
        return lines
    return sorted(lines[::-1] if times[0] > times[-1] else lines, key=lambda line: line.seconds or 0)


def _whatsapp_text(upload: Upload) -> str | None:
    data = _unpack(upload.data) if upload.name.lower().endswith(".zip") else upload.data
    if data.startswith(SPREADSHEET_SIGNATURES) or not data.strip():
        return None
    encoding = encoding_of(data)
    opening = _plain(data[:1000].decode(encoding, "ignore")).lstrip()
    if not STAMP.match(opening):
        if UNKNOWN_STAMP.match(opening) and upload.name.lower().endswith((".txt", ".zip")):
            raise InputError(
                _("its dates are in a form that we cannot read; export it with the phone in English")
            )
        return None
    if len(data) > MAX_EXPORT_BYTES:
        raise too_many_bytes(MAX_EXPORT_BYTES)
    return data.decode(encoding)


def _unpack(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            texts = [name for name in archive.namelist() if name.endswith(".txt") and "__MACOSX" not in name]
            chats = [name for name in texts if name.endswith("_chat.txt") or "WhatsApp" in name] or texts
            if len(chats) != 1:
                raise InputError(
                    _("it should hold one exported chat; unpack it and give the chat's .txt file")
                )
            with archive.open(chats[0]) as file:
                text = file.read(MAX_EXPORT_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InputError(_("it is damaged or has a password; export the chat again")) from None
    if len(text) > MAX_EXPORT_BYTES:
        raise InputError(_("its chat is over %d MB; split it") % (MAX_EXPORT_BYTES // MEGABYTE))
    return text


def _plain(text: str) -> str:
    """WhatsApp writes times and phone numbers with spaces and hyphens that do not break."""
    return DIRECTION_MARKS.sub("", text).replace("\u202f", " ").replace("\xa0", " ").replace("\u2011", "-")


def _read_whatsapp(text: str, max_lines: int) -> list[ChatLine]:
    """Ids count the messages from 1. An export does not say which message a reply quoted."""
    messages: list[tuple[str, str, list[str]]] = []
    body: list[str] = []
    end = ""
    for raw in re.split(r"\r\n?|\n", text):
        line = _plain(raw)
        # All of an export's stamps end alike. Any other was typed or pasted into a message.
        if not (stamp := STAMP.match(line)) or stamp["end"] != (end or stamp["end"]):
            body.append(line)
            continue
        body, end = [], stamp["end"]
        speaker = SPEAKER.match(line, stamp.end())
        if not speaker or NOTICE.match(speaker[1]):
            continue
        said = line[speaker.end() :]
        # iOS puts a direction mark before words of its own: notices, and stand-ins for attachments.
        if end in ("] ", ": ") and raw.split(": ", 1 + (end == ": "))[-1].startswith("\u200e"):
            if not IOS_ATTACHMENT.fullmatch(said):
                continue
            said = ""
        body.append(said)
        messages.append((_moment(stamp), speaker[1], body))
        if len(messages) > max_lines:
            raise _too_long(max_lines)
    times = _seconds([moment for moment, _, _ in messages])
    return [
        ChatLine(str(number), name, NO_WORDS.sub("", "\n".join(parts).strip()).strip(), seconds, ())
        for number, ((_, name, parts), seconds) in enumerate(zip(messages, times, strict=True), 1)
    ]


def _moment(stamp: re.Match[str]) -> str:
    hours, *rest = map(int, re.findall(r"\d+", stamp["clock"]))
    words = stamp["after"] or stamp["before"].strip()
    if re.fullmatch(HALF, words, re.IGNORECASE):
        hours = hours % 12 + (12 if re.fullmatch(AFTER_NOON, words, re.IGNORECASE) else 0)
    day = re.sub(r"\d", lambda digit: str(int(digit[0])), stamp["day"].replace(" ", ""))
    return f"{day} " + ":".join(f"{part:02}" for part in (hours, *rest))


def _seconds(moments: list[str]) -> list[float]:
    """Messages are in order, so if no date shows which number is the month, the steadier order wins."""
    both: list[DateOrder] = ["day-first", "month-first"]
    shown = orders_shown(moments)
    orders = [order for order in both if order in shown] or both
    readings = [[parse_date(moment, UTC, order).timestamp() for moment in moments] for order in orders]
    return min(readings, key=lambda times: sum(abs(later - sooner) for sooner, later in pairwise(times)))
