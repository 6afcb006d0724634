"""The days that a report covers."""

from datetime import UTC, date, datetime
from typing import NamedTuple, Self
from urllib.parse import urlencode

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.analysis.insights.census import DAY
from triage.analysis.insights.figures import FIRST_DAY, LAST_DAY
from triage.desk.inbox.matching import start_of

LONGEST_DAYS = 366


class Period(NamedTuple):
    """Both days count, in the deployment's time zone."""

    since: date
    until: date

    @classmethod
    def week_of(cls, day: date) -> Self:
        monday = day - day.weekday() * DAY
        return cls(monday, monday + 6 * DAY)

    @classmethod
    def asked(cls, since: date | None, until: date | None) -> Self | None:
        """With only one of its days, it lasts a week."""
        if not all(FIRST_DAY <= day <= LAST_DAY for day in (since, until) if day):
            raise InputError(_("Choose dates between 1970 and 2999."))
        if not (since := since or (until and until - 6 * DAY)):
            return None
        period = cls(since, until or since + 6 * DAY)
        if not 1 <= period.days <= LONGEST_DAYS:
            raise InputError(_("A report's period starts before it ends, and lasts up to a year."))
        return period

    @property
    def days(self) -> int:
        return (self.until - self.since).days + 1

    @property
    def span(self) -> tuple[datetime, datetime]:
        """Its first moment, and the first after it."""
        first, end = (datetime.fromtimestamp(start_of(day), UTC) for day in (self.since, self.until + DAY))
        return first, end

    @property
    def before(self) -> "Period":
        return Period(self.since - self.days * DAY, self.since - DAY)

    @property
    def after(self) -> "Period":
        return Period(self.until + DAY, self.until + self.days * DAY)

    @property
    def query(self) -> str:
        return urlencode(self._asdict())

    def __str__(self) -> str:
        return " – ".join(date_format(day, "j F Y") for day in self)
