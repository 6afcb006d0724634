from django.db.models import QuerySet
from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from triage.accounts.audit import delete_and_audit
from triage.accounts.models import Token, User
from triage.accounts.requests import ApiRequest
from triage.analysis.reports import commentary, editions, quotes, word
from triage.analysis.reports import serializers as shapes
from triage.analysis.reports.editions import Report
from triage.analysis.reports.figures import latest_week
from triage.analysis.reports.layout import lay_out
from triage.analysis.reports.models import Commentary, Edition, Quote
from triage.analysis.reports.periods import Period
from triage.analysis.reports.tidy.downloads import TABLES, send_table
from triage.analysis.reports.tidy.readers import Reader, Request
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox.queries import parse_filters
from triage.fields.catalogue import field_named


def chosen(user: User, data: Data) -> tuple[Period, str]:
    period = Period.asked(data.get("since"), data.get("until")) or latest_week(user)
    return period, data["basis"]


def _seen_version(data: Data) -> int | None:
    return None if data["overwrite"] else data.get("version")


def _word_file(report: Report) -> StreamingHttpResponse:
    name = f"report-{report.period.since}-to-{report.period.until}.docx"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse([word.as_word(lay_out(report))], word.CONTENT_TYPE, headers=headers)


@endpoint(Can.READ, takes=shapes.ReportChoicesSerializer, gives=shapes.WeeklyReportSerializer)
def show_weekly_report(request: ApiRequest, data: Data) -> Report:
    """The report as it stands now. It has nothing restricted, whoever asks."""
    return editions.draft(request.user, *chosen(request.user, data))


@endpoint(Can.READ, takes=shapes.ReportChoicesSerializer)
def download_weekly_report(request: ApiRequest, data: Data) -> StreamingHttpResponse:
    """The same as a Word file."""
    return _word_file(editions.draft(request.user, *chosen(request.user, data)))


@endpoint(Can.SUPERVISE, takes=shapes.ReportTextSerializer, gives=shapes.SavedTextSerializer)
def write_text(request: ApiRequest, data: Data) -> Commentary:
    """Set the text of one section of a period's report. Phone numbers in it are masked."""
    period = Period.asked(data["since"], data["until"])
    assert period
    return commentary.write(request.user, period, data["section"], data["text"], _seen_version(data))


@endpoint(Can.READ, gives=shapes.EditionSerializer, many=True)
def list_editions(request: ApiRequest) -> QuerySet[Edition]:
    """The latest period comes first."""
    return editions.listed()


@endpoint(Can.SUPERVISE, takes=shapes.ReportChoicesSerializer, gives=shapes.EditionSerializer)
def save_edition(request: ApiRequest, data: Data) -> Edition:
    """Keep the report's figures, text and choice of quotes as they are now."""
    return editions.save_edition(request.user, *chosen(request.user, data))


@endpoint(Can.READ, gives=shapes.WeeklyReportSerializer)
def show_edition(request: ApiRequest, pk: int) -> Report:
    """Quotes that have been erased, redacted or restricted since it was saved are left out."""
    return editions.saved(request.user, get_object_or_404(Edition, pk=pk))


@endpoint(Can.READ)
def download_edition(request: ApiRequest, pk: int) -> StreamingHttpResponse:
    """The same as a Word file."""
    return _word_file(editions.saved(request.user, get_object_or_404(Edition, pk=pk)))


@endpoint(Can.SUPERVISE)
def delete_edition(request: ApiRequest, pk: int) -> None:
    """Its quotes stay cleared."""
    edition = get_object_or_404(Edition, pk=pk)
    delete_and_audit(request.user, edition, "report deleted", edition.days)


@endpoint(Can.DECIDE, takes=shapes.QuoteFilterSerializer, gives=shapes.QuoteSerializer, many=True)
def list_quotes(request: ApiRequest, data: Data) -> QuerySet[Quote]:
    """The starred messages, newest first."""
    return quotes.listed(request.user, data["cleared"])


@endpoint(Can.DECIDE, gives=shapes.QuoteSerializer)
def star_message(request: ApiRequest, pk: int) -> Quote:
    """Propose a message as a quote. It is in no report until a supervisor clears it."""
    return quotes.star(request.user, pk)


@endpoint(Can.DECIDE)
def unstar_message(request: ApiRequest, pk: int) -> None:
    """Only a supervisor can remove a cleared quote. It then leaves the saved editions too."""
    quotes.unstar(request.user, pk)


@endpoint(Can.SUPERVISE, takes=shapes.QuoteWordingSerializer, gives=shapes.QuoteSerializer)
def clear_quote(request: ApiRequest, data: Data, pk: int) -> Quote:
    """The wording may leave out words of the text or its translation, and add others in [brackets]."""
    return quotes.clear(request.user, pk, data["wording"], _seen_version(data))


@endpoint(Can.EXPORT, takes=shapes.TidyRequestSerializer)
def download_table(request: ApiRequest, data: Data, table: str) -> StreamingHttpResponse:
    """A tidy table: messages, message-categories, categories, estimates, cases, replies, referrals, polls
    or poll-results.
    """
    if table not in TABLES:
        raise Http404
    filters = parse_filters({name: data[name] for name in ("since", "until", "place") if name in data})
    fields = list(dict.fromkeys(map(field_named, data["fields"])))
    token = request.auth if isinstance(request.auth, Token) else None
    asked = Request(filters, data["format"], data["texts"], data["restricted"], fields)
    return send_table(Reader(request.user, token, asked), table)
