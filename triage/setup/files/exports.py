"""An inbox view as a spreadsheet: the same messages, in the same order, with no more shown."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from functools import cache
from typing import Any

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from ingest.regional import local_zone
from ingest.tables.synonyms import KNOWN_SPELLINGS, fold
from ingest.tables.writer import Cells, stream_csv, stream_xlsx
from lexicons.errors import InputError
from triage.accounts.audit import audit, audit_views
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import known_categories, visible_messages
from triage.categories.models import Category, State, deciding_holds
from triage.desk.inbox.models import Need
from triage.desk.inbox.selection import Selection
from triage.fields.models import Field
from triage.fields.values import values_of
from triage.setup.files.own_exports import listable

CHUNK_ROWS = 1000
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
FIELDS = (
    *("pk", "external_id", "sender__pseudonym", "place", "entry__place__name", "entry__place__pcode"),
    *("text", "entry__translation", "entry__state", "entry__urgent"),
)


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

    tags = HXL_TAGS | dict(map(_column_for, fields))
    name = selection.filters.category or selection.filters.lane or "messages"
    rows = _rows(selection, message_ids, fields)
    return download(name, file_format, list(tags), rows, list(tags.values()) if hxl else [])


def download(
    name: str, file_format: str, header: Cells, rows: Iterator[Cells], tags: Cells = ()
) -> StreamingHttpResponse:
    write, content_type = FORMATS[file_format]
    headers = {
        "Content-Disposition": content_disposition_header(
            True, f"{name}-{timezone.localdate()}.{file_format}"
        )
    }
    return StreamingHttpResponse(write(header, rows, tags), content_type, headers=headers)


def _column_for(field: Field) -> tuple[str, str]:
    """Its heading and tag. No heading may be one that an import would take for another column."""
    is_taken = fold(field.slug) in {*KNOWN_SPELLINGS, *map(fold, HXL_TAGS)}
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


def _rows(selection: Selection, message_ids: NDArray, fields: Sequence[Field]) -> Iterator[Cells]:
    user, matrix, zone = selection.user, selection.matrix, local_zone()
    categories, show = known_categories(user), str if user.may_see_numbers else mask_numbers
    ranker = selection.ranker if selection.is_ranked else None
    ranking = (ranker.scores(matrix), ranker.matches(matrix)) if ranker else None
    states = {state.value: state.name.lower() for state in State}
    names_of = cache(lambda *ids: ";".join(category.name for category in categories if category.pk in ids))
    for at in range(0, len(message_ids), CHUNK_ROWS):
        chunk = message_ids[at : at + CHUNK_ROWS]
        ids, rows = chunk.tolist(), matrix.rows_of(chunk)
        # Asked again for each chunk, so a message restricted during a long download is left out.
        found = {row[0]: row for row in visible_messages(user).filter(pk__in=ids).values_list(*FIELDS)}
        holds = _holds(ids, categories)
        found = {pk: row for pk, row in found.items() if holds.get(pk) != []}  # It was hidden just now.
        audit_views(user, [pk for pk in holds if pk in found])
        outcomes = _outcomes(chunk[matrix.accepted[rows].any()].tolist(), categories)
        values = values_of(user, ids) if fields else {}
        columns = ids, rows.tolist(), matrix.received[rows].tolist(), matrix.accepted[rows].tolist()
        for pk, row, received, accepted in zip(*columns, strict=True):
            if pk not in found:
                continue
            _pk, external_id, sender, field, place, pcode, text, translation, state, urgent = found[pk]
            yield (
                *(pk, external_id, datetime.fromtimestamp(received, zone), sender),
                *(place or show(field), pcode, show(text), translation and show(translation)),
                *(names_of(*accepted), ";".join(outcomes.get(pk, ())), states[state], int(urgent)),
                *((round(float(ranking[0][row]), 4), int(ranking[1][row])) if ranking else ("", "")),
                ";".join(holds.get(pk, ())),
                *(values[pk][each].value if each in values[pk] else "" for each in fields),
            )


def _holds(message_ids: list[int], categories: list[Category]) -> dict[int, list[str]]:
    """For each restricted message, the names of those among `categories` that hold it."""
    names = {category.pk: listable(category.name) for category in categories}
    holds: dict[int, list[str]] = {}
    found = deciding_holds().filter(message__in=message_ids).order_by("category__name")
    for pk, category_id in found.values_list("message", "category"):
        holds.setdefault(pk, []).extend([names[category_id]] if category_id in names else [])
    return holds


def _outcomes(message_ids: list[int], categories: list[Category]) -> dict[int, list[str]]:
    outcomes = defaultdict(list)
    needs = Need.objects.filter(message__in=message_ids, category__in=categories).order_by("category__name")
    for pk, name, outcome in needs.values_list("message", "category__name", "outcome") if message_ids else ():
        outcomes[pk].append(f"{name}: {outcome}")
    return outcomes
