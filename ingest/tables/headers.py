"""Finds the header row, and which of its cells is which column."""

import contextlib
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from ingest.tables import limits
from ingest.tables.formats import Rows, Sheet
from lexicons.errors import InputError

# Best first. Case, accents, spaces and punctuation do not count.
SYNONYMS = {
    "text": "message text, message body, message, body, sms, sms text, text message, msg, content, "
    "texte, texto, mensaje, mensagem, ujumbe, mesaj, الرسالة, النص, tweet, messages, texts",
    "id": "external id, message id, msg id, sms id, sid, message sid, message uuid, uuid, line id, "
    "identifier, identifiant",
    "sender": "from, from number, sender number, sender phone, phone, phone number, msisdn, mobile, "
    "mobile number, telephone, tel, urn value, urn, anon value, expediteur, remitente",
    "sent_at": "sent date, date sent, sent on, date time, timestamp, date, received at, received on, "
    "date received, received, created at, created on, fecha, tarehe, التاريخ, time",
    "place": "location, district, commune, village, town, lieu, lugar",
    "categories": "category, labels, label, topics, categorie, categoria, categorias",
    "category": "categories, category name, topic, label, categorie, categoria",
    "keyword": "keywords, word, words, term, terms, phrase, mot cle, mots cles, palabra clave",
    "name": "nom, nombre, jina",
    "language": "lang, language code, langue, idioma",
    "strength": "keyword strength, keyword type",
    "urgent": "is urgent",
    "prompt": "question, poll question, poll",
    "reply": "answer, response, reponse, respuesta, text, message",
    "off_topic": "is off topic",
    "time": "timestamp, date time, sent at, date, created at",
    "speaker": "author, user, user name, nick, nickname, sender, from, name",
    "reply_to": "in reply to, parent, parent id, replies to",
    "chat": "chat id, channel, room, conversation",
}


def fold(heading: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading[:100]).casefold()))


SPELLINGS = {name: [fold(word) for word in (name, *words.split(","))] for name, words in SYNONYMS.items()}
KNOWN_SPELLINGS = {spelling for spellings in SPELLINGS.values() for spelling in spellings}


@dataclass(frozen=True)
class Header:
    layout: Callable[[], Rows]
    rows_above: int
    cells: list[str]


def match_columns(cells: Sequence[str], wanted: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
    """Where each wanted column is. `chosen` gives a heading for a column, or "" to leave it out."""
    folded = [fold(cell) for cell in cells]
    if "contactuuid" in folded:
        # RapidPro's own labels: read as our categories, every blank would count as a "no".
        folded = ["" if heading == "labels" else heading for heading in folded]

    positions = {
        name: cells.index(heading) for name, heading in chosen.items() if heading and heading in cells
    }
    open_names = [name for name in wanted if name not in chosen]
    exact = [(name, fold(name)) for name in open_names]
    synonyms = [(name, spelling) for name in open_names for spelling in SPELLINGS.get(name, ())]
    for name, spelling in exact + synonyms:
        if name not in positions and spelling in folded and folded.index(spelling) not in positions.values():
            positions[name] = folded.index(spelling)
    return positions


def find_header(sheet: Sheet, required: Sequence[str], chosen: Mapping[str, str]) -> Header | None:
    """The row near the top that names every required column, and the most columns that we know."""
    if not required:
        return likeliest_header(sheet)
    best, best_merit = None, None
    for layout in sheet.layouts:
        top = _top_rows(layout)
        for index, cells in enumerate(top):
            if not set(required) <= match_columns(cells, required, chosen).keys():
                continue
            known = len({fold(cell) for cell in cells} & KNOWN_SPELLINGS)
            is_title = sum(map(bool, cells)) == 1 and not any(top[index + 1] if index + 1 < len(top) else ())
            merit = (known, not is_title, -index, len(cells))
            if best_merit is None or merit > best_merit:
                best, best_merit = Header(layout, index, cells), merit
    return best


def likeliest_header(sheet: Sheet) -> Header | None:
    """If no name is known, this is the first full row, with the separator that gives the steadiest width."""
    best, best_merit = None, (0, 0)
    for layout in sheet.layouts:
        top = _top_rows(layout)
        widths = Counter(len(cells) for cells in top if any(cells))
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        # Every file has a steady width of one, so that wins only if nothing else fits most rows.
        merit = (count * 10 if width > 1 else widths.total() * 7, width)
        fullest = max(sum(map(bool, cells)) for cells in top if len(cells) == width)
        index = next(index for index, cells in enumerate(top) if sum(map(bool, cells)) * 2 > fullest)
        if len(top[index]) >= width and merit > best_merit:
            best, best_merit = Header(layout, index, top[index]), merit
    return best


def _top_rows(layout: Callable[[], Rows]) -> list[list[str]]:
    top: list[list[str]] = []
    # A wrong separator can break the quoting. With the right one, the full reading reports the fault.
    with contextlib.suppress(InputError):
        for cells in islice(layout(), limits.HEADER_SEARCH_ROWS):
            top.append([cell.strip() for cell in cells[: limits.MAX_COLUMNS + 1]])
    return top
