"""Reads what gateways send. No error here quotes the request, since errors are shown and kept."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl

from django.conf import settings
from django.http import HttpRequest, UnreadablePostError

from ingest.limits import MAX_HOOK_BYTES, MAX_HOOK_FIELDS, MAX_JSON_MARKS
from lexicons.errors import InputError

PLAUSIBLE_YEARS = range(1970, 3000)


class TooLargeError(InputError):
    pass


class Fields:
    """A form's or JSON object's values as text. One that is absent or null is empty."""

    def __init__(self, values: Any) -> None:
        if not isinstance(values, Mapping):
            raise InputError("A JSON object was expected.")
        self.values = values

    def __getitem__(self, name: str) -> str:
        value = self.values.get(name)
        if isinstance(value, str):
            return value
        if value is None:
            return ""
        if isinstance(value, bool | dict | list):
            raise InputError(f'"{name}" must be a string.')
        return str(value)

    def __contains__(self, name: str) -> bool:
        return self.values.get(name) is not None

    def need(self, name: str) -> str:
        if name not in self:
            raise InputError(f'"{name}" is missing.')
        return self[name]

    def inside(self, name: str) -> "Fields":
        return Fields(self.values.get(name) or {})

    def written(self, name: str) -> dict[str, str]:
        """The plain values of an object, as text. Nothing that is wrong in them refuses a message."""
        values = self.values.get(name)
        pairs = islice(values.items(), MAX_HOOK_FIELDS) if isinstance(values, Mapping) else ()
        return {key: text for key, value in pairs if (text := as_written(value))}


def as_written(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, str | int | float) else ""


class Hook:
    """A request from a gateway."""

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.headers = request.headers
        self.query: str = request.META.get("QUERY_STRING", "")

    @cached_property
    def body(self) -> bytes:
        return read_body(self.request, MAX_HOOK_BYTES)

    @cached_property
    def query_pairs(self) -> list[tuple[str, str]]:
        return read_form(self.query.encode("latin-1", "replace").decode(errors="replace"))

    @cached_property
    def form_pairs(self) -> list[tuple[str, str]]:
        return read_form(self.body.decode(errors="replace"))

    @cached_property
    def form_fields(self) -> Fields:
        """From the body, or from the query if there is no body."""
        return Fields(dict(self.form_pairs if self.body else self.query_pairs))

    @cached_property
    def json_fields(self) -> Fields:
        return Fields(read_json(self.body))

    @cached_property
    def fields(self) -> Fields:
        """JSON or a form, whichever came."""
        if self.body.lstrip().startswith(b"{") or (self.body and "json" in (self.request.content_type or "")):
            return self.json_fields
        return self.form_fields

    @property
    def reference(self) -> str:
        """Our reference for a text, read from the URL that we gave for delivery reports."""
        return dict(self.query_pairs).get("ref", "")

    @property
    def public_url(self) -> str:
        """The address as the gateway knows it, whatever a proxy has made of it."""
        return settings.PUBLIC_URL + self.request.path + (f"?{self.query}" if self.query else "")


def read_body(request: HttpRequest, limit: int) -> bytes:
    declared = request.META.get("CONTENT_LENGTH") or ""
    # Django reads no body of undeclared length, as a chunked one is.
    stream = request if declared else request.META["wsgi.input"]
    if not declared and "HTTP_TRANSFER_ENCODING" not in request.META:
        return b""
    try:
        body = stream.read(limit + 1)
    except (UnreadablePostError, OSError):
        raise InputError("The body was cut off.") from None
    if len(body) > limit:
        raise TooLargeError(f"The body is larger than {limit // 1024:,} KiB.")
    if declared.isdecimal() and len(body) < int(declared):
        raise InputError("The body was cut off.")
    return body


def read_form(encoded: str, encoding: str = "utf-8") -> list[tuple[str, str]]:
    try:
        return parse_qsl(encoded, keep_blank_values=True, encoding=encoding, max_num_fields=MAX_HOOK_FIELDS)
    except ValueError:
        raise TooLargeError(f"The request has more than {MAX_HOOK_FIELDS} fields.") from None


_decoder = json.JSONDecoder(strict=False)  # A raw control character must not make us refuse a message.


def read_json(body: bytes) -> Any:
    if len(body) > MAX_JSON_MARKS and sum(map(body.count, b",[{")) > MAX_JSON_MARKS:
        raise TooLargeError("The JSON holds too many values.")
    try:
        return _decoder.decode(body.decode("utf-8-sig", "replace"))
    except json.JSONDecodeError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None
    except RecursionError:
        raise InputError("The JSON is nested too deeply.") from None
    except ValueError:
        raise InputError("The JSON holds a number that is too long.") from None


def read_time(written: str) -> datetime | None:
    """ISO 8601, in UTC unless it says otherwise, or epoch seconds. A bad time never loses a message."""
    if not written:
        return None
    try:
        if written.isdecimal() and len(written) > len("YYYYMMDD"):
            moment = datetime.fromtimestamp(int(written), UTC)
        else:
            moment = datetime.fromisoformat(written.strip())
    except (ValueError, OverflowError, OSError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC) if moment.year in PLAUSIBLE_YEARS else None


def is_recent(written: str, within: timedelta) -> bool:
    moment = read_time(written)
    return moment is not None and abs(datetime.now(UTC) - moment) <= within
