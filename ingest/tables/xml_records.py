"""Reads XML as records: each child of the root, with its attributes and the texts of its own children."""

import re
from collections.abc import Iterator
from xml.parsers import expat

from lexicons.errors import InputError
from lexicons.translation import gettext as _

BLOCK_BYTES = 1024 * 1024
# Android's backups spell an emoji as two halves, and keep control characters. XML allows neither.
HALVES = re.compile(rb"&#(5[56]\d{3});&#(5[67]\d{3});")
FORBIDDEN = re.compile(rb"&#([0-8]|1[124-9]|2\d|3[01]|5[5-7]\d{3}|6553[45]);")


def xml_records(data: bytes) -> Iterator[dict[str, str]]:
    records: list[dict[str, str]] = []
    path: list[str] = []
    record: dict[str, str] = {}

    def start(name: str, attributes: dict[str, str]) -> None:
        path.append(name)
        if len(path) == 2:
            record.update(attributes)
        elif attributes.get("ct") == "text/plain":  # The words of a picture message.
            record["body"] = f"{record.get('body', '')} {attributes.get('text', '')}"

    def take_text(text: str) -> None:
        if len(path) == 3 and (text.strip() or path[2] in record):
            record[path[2]] = record.get(path[2], "") + text

    def end(name: str) -> None:
        if len(path) == 2:
            records.append({key: value for key, value in record.items() if value != "null"})
            record.clear()
        path.pop()

    def refuse_entities(*declaration: object) -> None:
        raise InputError(_("its XML declares entities, which are not read"))

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = take_text, refuse_entities
    data = FORBIDDEN.sub(_without_half, HALVES.sub(_whole_character, data)).lstrip()
    try:
        for at in range(0, len(data), BLOCK_BYTES):
            parser.Parse(data[at : at + BLOCK_BYTES], at + BLOCK_BYTES >= len(data))
            yield from records
            records.clear()
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError):  # The last two are for an unknown encoding.
        raise InputError(_("line %d is not valid XML") % parser.CurrentLineNumber) from None


def _whole_character(halves: re.Match[bytes]) -> bytes:
    units = b"".join(int(half).to_bytes(2) for half in halves.groups())
    return "".join(f"&#{ord(each)};" for each in units.decode("utf-16-be", "replace")).encode()


def _without_half(reference: re.Match[bytes]) -> bytes:
    code = int(reference[1])
    return b"" if code < 32 or code > 0xFFFD or 0xD800 <= code <= 0xDFFF else reference[0]
