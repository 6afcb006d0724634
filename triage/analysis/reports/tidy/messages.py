"""The table of messages."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import Min, Q

from ingest.models import Gateway, Message, Outgoing
from ingest.regional import local_zone
from ingest.tables.writer import Cells
from triage.analysis.insights.workload import DECISIONS, UNSENT
from triage.analysis.reports.tidy.cells import moment
from triage.analysis.reports.tidy.readers import Reader, covering
from triage.categories.learning.queues import urgent_rows
from triage.categories.models import State
from triage.desk.inbox.models import Event
from triage.detection.places.atlas import Atlas, current_atlas
from triage.fields.columns import codes_of
from triage.fields.models import Field

COLUMNS = (
    *("message_id", "day", "received_at", "sender_code", "source", "gateway", "language"),
    *("place", "pcode", "district", "district_pcode", "state", "flagged_urgent", "waits_as_urgent"),
    *("restricted", "case_id", "first_decision_at", "first_reply_at"),
)
TEXT_COLUMNS = ("text", "translation")


def header(reader: Reader) -> list[str]:
    texts = TEXT_COLUMNS if reader.asked.texts else ()
    return [*COLUMNS, *texts, *(f"field_{field.slug}" for field in reader.asked.fields)]


def rows(reader: Reader) -> Iterator[Cells]:
    matrix, zone, place_cells = reader.matrix, local_zone(), _place_cells(current_atlas())
    gateways = dict(Gateway.objects.values_list("pk", "name"))
    states = {state.value: state.name.lower() for state in State}
    waits = urgent_rows(matrix)
    fields = [
        (_values(field), codes_of(field, matrix, reader.selection.visible)) for field in reader.asked.fields
    ]
    stored = ["sender__pseudonym", "source", "entry__language"]
    stored += ["text", "entry__translation"] if reader.asked.texts else []
    for chunk in reader.chunks(reader.rows):
        found = {
            pk: rest
            for pk, *rest in Message.objects.filter(covering("pk", chunk.ids)).values_list("pk", *stored)
        }
        decided, replied = _first_responses(reader, chunk.ids)
        arrays = (
            matrix.received,
            matrix.gateway,
            matrix.place,
            matrix.state,
            matrix.urgent,
            waits,
            matrix.case,
        )
        columns = [array[chunk.rows].tolist() for array in arrays]
        columns += [[values[code] for code in codes[chunk.rows].tolist()] for values, codes in fields]
        for pk, received, gateway, place, state, urgent, waiting, case, *values in zip(
            chunk.ids, *columns, strict=True
        ):
            if pk not in found:  # Its import was undone just now.
                continue
            sender, source, language, *texts = found[pk]
            at = datetime.fromtimestamp(received, zone)
            yield (
                *(pk, at.date(), at, sender, source, gateways.get(gateway), language),
                *place_cells.get(place, ("",) * 4),
                *(states[state], int(urgent), int(waiting), int(pk in chunk.held), case or None),
                *(moment(decided.get(pk), zone), moment(replied.get(pk), zone)),
                *(reader.show(text) if text else "" for text in texts),
                *values,
            )


def _values(field: Field) -> list[str]:
    """For each code. An age is only ever a band."""
    return [*(group.value for group in field.groups), ""]


def _place_cells(atlas: Atlas) -> dict[int, tuple[str, ...]]:
    districts = {
        site.id: (each.name, each.pcode) for each in atlas.districts() for site in atlas.within(each)
    }
    return {pk: (site.name, site.pcode, *districts.get(pk, ("", ""))) for pk, site in atlas.sites.items()}


def _first_responses(reader: Reader, ids: list[int]) -> tuple[dict[int, datetime], dict[int, datetime]]:
    known = Q(category=None) | Q(category__in=reader.categories)
    decisions = Event.objects.filter(known, covering("message", ids), kind__in=DECISIONS).order_by()
    replies = Outgoing.objects.filter(covering("in_reply_to", ids), purpose=Outgoing.Purpose.REPLY)
    return (
        dict(decisions.values_list("message").annotate(Min("at"))),
        dict(replies.exclude(state__in=UNSENT).values_list("in_reply_to").annotate(Min("created_at"))),
    )
