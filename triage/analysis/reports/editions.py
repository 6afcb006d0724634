"""A report as it stands now, and as it was saved."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.analysis.reports.commentary import commentary_on
from triage.analysis.reports.figures import count_figures, without_restricted
from triage.analysis.reports.models import Edition, Quote, Section
from triage.analysis.reports.periods import Period
from triage.analysis.reports.quotes import cleared_quotes
from triage.categories.matrix.ledger import changing

MOST_QUOTES = 30


@dataclass(frozen=True)
class Report:
    period: Period
    figures: dict[str, Any]
    texts: dict[str, str]  # by section
    quotes: list[Quote]
    made_at: datetime
    id: int | None = None  # of an edition
    versions: dict[str, int] | None = None  # of a draft's texts

    @property
    def wordings(self) -> list[str]:
        return [quote.wording for quote in self.quotes]


def draft(user: User, period: Period, basis: str) -> Report:
    written = commentary_on(period)
    texts = {name: written[name].text if name in written else "" for name in Section.values}
    versions = {name: written[name].version if name in written else 0 for name in Section.values}
    quotes = list(quotes_in(user, period)[:MOST_QUOTES])
    return Report(period, count_figures(user, period, basis), texts, quotes, timezone.now(), None, versions)


def quotes_in(user: User, period: Period) -> QuerySet[Quote]:
    return cleared_quotes(user).filter(message__received_at__date__range=period)


def save_edition(user: User, period: Period, basis: str) -> Edition:
    """A second try gives the same edition, unless something has changed."""
    report = draft(user, period, basis)
    with changing():  # An erasure takes the same lock, so no quote can go while it is being linked.
        quotes = set(cleared_quotes(user).filter(pk__in=[quote.pk for quote in report.quotes]))
        last = Edition.objects.filter(**period._asdict()).first()
        if last and (last.figures, last.texts, set(last.quotes.all())) == (
            report.figures,
            report.texts,
            quotes,
        ):
            return last
        edition = Edition.objects.create(
            **period._asdict(), figures=report.figures, texts=report.texts, user=user
        )
        edition.quotes.set(quotes)
        audit(user, "report saved", edition.days)
    return edition


def saved(user: User, edition: Edition) -> Report:
    """Its figures and text are as they were. What has been erased or restricted since is left out."""
    quotes = list(cleared_quotes(user).filter(editions=edition))
    figures = without_restricted(edition.figures)
    return Report(edition.period, figures, edition.texts, quotes, edition.made_at, edition.pk)


def listed() -> QuerySet[Edition]:
    return Edition.objects.defer("figures", "texts").select_related("user")
