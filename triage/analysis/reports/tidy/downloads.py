"""Which tables there are, and how one is sent."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from django.http import StreamingHttpResponse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy

from ingest.tables.writer import Cells
from triage.accounts.audit import audit
from triage.analysis.reports.tidy import categories, estimates, messages, polls, work
from triage.analysis.reports.tidy.readers import Reader
from triage.setup.files.exports import download


class Table(NamedTuple):
    title: Promise | str
    header: Callable[[Reader], Sequence[str]]
    rows: Callable[[Reader], Iterator[Cells]]


TABLES = {
    "messages": Table(gettext_lazy("Messages"), messages.header, messages.rows),
    "message-categories": Table(
        gettext_lazy("Messages by category"),
        lambda reader: categories.PAIR_COLUMNS,
        categories.pairs,
    ),
    "categories": Table(
        gettext_lazy("Categories"),
        lambda reader: categories.SCHEME_COLUMNS,
        categories.scheme,
    ),
    "estimates": Table(gettext_lazy("Estimates"), lambda reader: estimates.COLUMNS, estimates.estimates),
    "cases": Table(gettext_lazy("Cases"), lambda reader: work.CASE_COLUMNS, work.cases),
    "replies": Table(
        gettext_lazy("Replies"),
        lambda reader: [*work.REPLY_COLUMNS, *(["text"] if reader.asked.texts else [])],
        work.replies,
    ),
    "referrals": Table(gettext_lazy("Referrals"), lambda reader: work.REFERRAL_COLUMNS, work.referrals),
    "polls": Table(gettext_lazy("Polls"), lambda reader: polls.POLL_COLUMNS, polls.polls),
    "poll-results": Table(gettext_lazy("Poll results"), lambda reader: polls.RESULT_COLUMNS, polls.results),
}


def send_table(reader: Reader, name: str) -> StreamingHttpResponse:
    table, asked = TABLES[name], reader.asked
    reader.check_size(len(reader.rows))
    rows = table.rows(reader)
    extras = [*(["texts"] if asked.texts else []), *(field.slug for field in asked.fields)]
    detail = f"the table {name} as {asked.file_format}; {len(reader.rows)} messages"
    audit(reader.user, "exported", f"{detail}; with {', '.join(extras)}" if extras else detail)
    return download(name, asked.file_format, table.header(reader), rows)
