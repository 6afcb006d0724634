"""An inbox view as a spreadsheet: the same messages, in the same order, with no more shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from ingest.tables.synonyms import KNOWN_SPELLINGS, fold
from ingest.tables.writer import Cells, stream_csv, stream_csv_blocks, stream_xlsx
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.desk.inbox.selection import Selection
from triage.fields.models import Field
from triage.setup.files.sheets import Sheet

MAX_XLSX_ROWS = 200_000  # A workbook can be sent only once it is whole. CSV has no limit.
FORMATS = {
    "csv": (stream_csv, "text/csv; charset=utf-8"),
    "xlsx": (stream_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}
HXL_TAGS = {
    "id": "#meta+id",
    "external_id": "#meta+id+external",
    "received_at": "#date+received",
    "sender_code": "#beneficiary+code",
    "place": "#loc+name",
    "pcode": "#loc+code",
    "text": "#description",
    "translation": "#description+translation",
    "accepted_in": "#need+list",
    "outcomes": "#status+list",
    "state": "#status",
    "flagged_urgent": "#severity+urgent",
    "score": "#meta+score",
    "keyword_match": "#meta+keyword",
    "restricted_in": "#meta+restricted+list",
}
# These follow the fields, so that no earlier column moves. A plain `channel` is the name of a field.
LAST_HXL_TAGS = {"message_channel": "#channel", "attachments": "#meta+attachments+list"}


def export(
    selection: Selection, file_format: str, *, hxl: bool, likely: bool = False, fields: Sequence[Field] = ()
) -> StreamingHttpResponse:
    message_ids = selection.ordered_ids()
    if likely:
        message_ids = message_ids[selection.asked_for[selection.matrix.rows_of(message_ids)]]
    if file_format == "xlsx" and len(message_ids) > MAX_XLSX_ROWS:
        raise InputError(
            _("An XLSX export holds at most %d messages. Choose CSV, or filter.") % MAX_XLSX_ROWS
        )
    detail = f"{len(message_ids)} messages as {file_format}; {_filters_of(selection)}"
    if fields:
        detail += f"; with {', '.join(field.slug for field in fields)}"
    audit(selection.user, "exported", detail)

    tags = HXL_TAGS | dict(map(_column_for, fields)) | LAST_HXL_TAGS
    name = selection.filters.category or selection.filters.lane or "messages"
    header, hashtags = list(tags), list(tags.values()) if hxl else []
    blocks = Sheet(selection, fields, file_format).blocks(message_ids)
    if file_format == "csv":
        return _response(name, file_format, stream_csv_blocks(header, blocks, hashtags))
    rows = (row for columns in blocks for row in zip(*columns, strict=True))
    return download(name, file_format, header, rows, hashtags)


def download(
    name: str, file_format: str, header: Cells, rows: Iterator[Cells], tags: Cells = ()
) -> StreamingHttpResponse:
    write, _content_type = FORMATS[file_format]
    return _response(name, file_format, write(header, rows, tags))


def _response(name: str, file_format: str, content: Iterator[bytes]) -> StreamingHttpResponse:
    _write, content_type = FORMATS[file_format]
    disposition = content_disposition_header(True, f"{name}-{timezone.localdate()}.{file_format}")
    return StreamingHttpResponse(content, content_type, headers={"Content-Disposition": disposition})


def _column_for(field: Field) -> tuple[str, str]:
    """Its heading and tag. No heading may be one that an import would take for another column."""
    is_taken = fold(field.slug) in {*KNOWN_SPELLINGS, *map(fold, HXL_TAGS | LAST_HXL_TAGS)}
    attribute = re.sub("[^a-z0-9]+", "_", field.slug)
    tag = f"#group+{attribute}" if attribute[0].isalpha() else "#group"
    return f"field:{field.slug}" if is_taken else field.slug, tag


def filters_in_use(selection: Selection) -> dict[str, Any]:
    return {name: value for name, value in asdict(selection.filters).items() if value}


def _filters_of(selection: Selection) -> str:
    """For the audit log, which must not hold what was searched for."""
    filters = filters_in_use(selection)
    named = (name if name in ("q", "ids", "field") else f"{name}={value}" for name, value in filters.items())
    return ", ".join(named) or "no filter"
