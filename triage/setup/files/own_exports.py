"""Reading our own exports: which rows are here already, and which must stay restricted."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q

from ingest.models import Message
from ingest.tables.synonyms import fold
from ingest.tables.table import Table
from ingest.tables.values import split_list
from triage.accounts.models import User
from triage.categories.access.masking import mask_numbers
from triage.categories.access.restrictions import restrict
from triage.categories.catalogue import LONGEST_NAME, category_named, ensure_category, mark_restricted
from triage.categories.models import Category, Cause, State
from triage.desk.inbox.models import Event, Outcome

ROWS_AT_ONCE = 1000
LONGEST_ID = 18
PRECISION = timedelta(seconds=1)  # of an export's times
ZONE_STEP, WIDEST_ZONES = timedelta(minutes=15), timedelta(hours=26)


def name_of(table: Table, heading: str) -> str:
    """The name of the column under this heading, whatever the user chose to import it as."""
    return next((name for name, found in table.headings.items() if fold(found) == fold(heading)), "")


def listable(category_name: str) -> str:
    """A `;` would part the name in two. The category is still found, by its slug."""
    return category_name.replace(";", ",")


def read_holds(table: Table) -> list[dict[str, bool]]:
    """For each row, the names of the categories that hold it, and whether its case there is over."""
    cells = zip(*(table.column(name_of(table, name)) for name in ("restricted_in", "outcomes")), strict=True)
    return [
        {name: f"{name}: {Outcome.RESOLVED}" in split_list(outcomes) for name in split_list(names)}
        if names
        else {}
        for names, outcomes in cells
    ]


def holder_name(name: str) -> str:
    """An open category of that name stays open: a file must not hide a whole queue from its staff."""
    tried, number = name, 1
    while (found := category_named(tried)) and not found.restricted:
        suffix = " (restricted)" if number == 1 else f" (restricted {number})"
        tried, number = name[: LONGEST_NAME - len(suffix)] + suffix, number + 1
    return tried


def holding_category(user: User | None, name: str) -> Category:
    """Call it inside `changing()`. A new one has no messages to hide yet."""
    mark_restricted(user, category := ensure_category(user, holder_name(name)))
    return category


def hold(category: Category, message_ids: Collection[int], *, closed: bool) -> None:
    """Gives no verdict, and leaves alone what cleared staff here have released.

    The first cause, such as a keyword, may not exist here. So only a person can end this hold.
    """
    judged = category.restrictions.filter(Q(released=True) | Q(cause=Cause.PERSON), message__in=message_ids)
    new = set(message_ids) - set(judged.values_list("message", flat=True))
    restrict(category, new, Cause.PERSON, closed=closed)


def find_originals(
    table: Table, indexes: Sequence[int], times: Sequence[datetime | None]
) -> dict[int, int | None]:
    """By row, the message here that it was exported from: the one with its id, its time and its text.

    It is None for a message that has been erased or redacted since, whose words must not come back.
    After a stay in another installation, our id is the row's external id.
    """
    texts = table.column("text")
    id_columns = [table.column(name_of(table, heading)) for heading in ("id", "external_id")]
    redactions = Event.objects.filter(message=OuterRef("pk"), kind=Event.Kind.REDACT)
    originals: dict[int, int | None] = {}
    for at in range(0, len(indexes), ROWS_AT_ONCE):
        claims = [
            (index, int(ids[index]), time)
            for index in indexes[at : at + ROWS_AT_ONCE]
            for ids in id_columns
            if (time := times[index]) and ids[index].isdecimal() and len(ids[index]) <= LONGEST_ID
        ]
        messages = Message.objects.filter(pk__in=[pk for _index, pk, _time in claims])
        messages = messages.exclude(fingerprint=None, entry__state=State.ERASED)  # Their import was undone.
        rows = messages.values_list("pk", "received_at", "text", "entry__state", Exists(redactions))
        found = {pk: rest for pk, *rest in rows}
        for index, pk, time in claims:
            if pk not in found:
                continue
            received_at, text, state, is_redacted = found[pk]
            if not _is_same_time(received_at, time):
                continue
            if _wording(text) == _wording(texts[index]) and state != State.ERASED:
                originals[index] = pk
            elif is_redacted or state == State.ERASED:
                originals.setdefault(index, None)
    return originals


def _is_same_time(stored: datetime, exported: datetime) -> bool:
    """A spreadsheet's dates have no zone, so they may have been read in another."""
    gap = abs(stored - exported)
    return gap <= WIDEST_ZONES and (gap + PRECISION) % ZONE_STEP <= 2 * PRECISION


def _wording(text: str) -> str:
    """What is left of a text after an export has masked it and a spreadsheet has saved it."""
    return "".join(filter(str.isalnum, mask_numbers(text)))
