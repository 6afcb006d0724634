"""What a digest says. It holds counts and announcements, never a message or a restricted category."""

import unicodedata
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache

from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from ingest.segments import GSM, count_segments, is_gsm
from triage.analysis.insights.census import DAY, Basis, Census, Scope
from triage.analysis.insights.trends import Spike, recent_spikes, spikes_in
from triage.outreach.announcements.models import Announcement
from triage.outreach.digests.models import Digest
from triage.outreach.digests.news import waiting_announcements

MAX_SEGMENTS = 2
LONGEST_DAYS = 31
LEADING_SPIKES, LEADING_CATEGORIES = 2, 3
SHORTEST_EXCERPT = 30
LONGEST_SMS_NAME = 24


@dataclass(frozen=True)
class Contents:
    scope: Scope
    total: int
    categories: list[tuple[str, int]]
    spikes: list[Spike]
    announcements: list[Announcement]

    @property
    def is_empty(self) -> bool:
        return not (self.total or self.announcements)


@dataclass(frozen=True)
class DigestText:
    subject: str
    text: str
    segments: int
    covered_before: date
    until: date
    announced_until: datetime
    is_empty: bool


class DigestWriter:
    """Counts once for all the digests that are due together."""

    def __init__(self) -> None:
        self._census = cache(Census.for_outsiders)
        self._spikes = cache(lambda basis, until: recent_spikes(self._census(basis), until))

    def write(self, digest: Digest, now: datetime) -> DigestText:
        contents = self._contents(digest, now)
        with translation.override(digest.language):
            text, left_over = sms_text(contents) if digest.sender_id else (_email(contents, digest), [])
            announced_until = left_over[0].created_at if left_over else now
            segments = count_segments(text) if digest.sender_id else 0
            return DigestText(
                _heading(contents.scope),
                text,
                segments,
                contents.scope.since - DAY,
                contents.scope.until,
                announced_until,
                contents.is_empty,
            )

    def _contents(self, digest: Digest, now: datetime) -> Contents:
        """It covers whole days, from where the last digest stopped up to yesterday."""
        census, until = self._census(digest.basis), timezone.localdate(now) - DAY
        since = until - (0 if digest.weekday is None else 6) * DAY
        if digest.covered_until and digest.covered_until < until:
            since = max(digest.covered_until + DAY, until - (LONGEST_DAYS - 1) * DAY)
        scope = Scope(since, until, census.atlas.sites.get(digest.place_id or 0), None, digest.basis)
        counts = [(each.name, len(census.rows(replace(scope, category=each)))) for each in census.categories]
        oldest = max(digest.announced_until, now - LONGEST_DAYS * DAY)
        waiting = waiting_announcements(digest, oldest, now)
        return Contents(
            scope,
            len(census.rows(scope)),
            sorted(((capfirst(name), count) for name, count in counts if count), key=lambda each: -each[1]),
            spikes_in(census, scope, self._spikes(digest.basis, until)),
            list(waiting),
        )


def _heading(scope: Scope, longest_name: int | None = None) -> str:
    days = dict.fromkeys(date_format(day, "j M") for day in (scope.since, scope.until))
    return f"{scope.place.name[:longest_name] if scope.place else _('All places')}, {' - '.join(days)}"


def _spike_name(spike: Spike, scope: Scope) -> str:
    where = f" ({spike.place.name})" if spike.place and spike.place != scope.place else ""
    return f"{capfirst(spike.category.name)}{where}"


def _note(announcement: Announcement, scope: Scope) -> str:
    """News for another place than the digest's own says which."""
    place_id = announcement.group.place_id if announcement.group else None
    is_elsewhere = place_id and not (scope.place and scope.place.id == place_id)
    return (
        f"{announcement.audience[:LONGEST_SMS_NAME]}: {announcement.text}"
        if is_elsewhere
        else announcement.text
    )


def unsubscribe_url(digest: Digest) -> str:
    return settings.PUBLIC_URL + reverse("digests:unsubscribe", args=[digest.token])


def _email(contents: Contents, digest: Digest) -> str:
    context = {
        "contents": contents,
        "heading": _heading(contents.scope),
        "basis": Basis(contents.scope.basis).label,
        "spikes": [(_spike_name(spike, contents.scope), spike) for spike in contents.spikes],
        "notes": [_note(announcement, contents.scope) for announcement in contents.announcements],
        "unsubscribe_url": unsubscribe_url(digest),
    }
    return render_to_string("digests/email.txt", context).strip() + "\n"


def sms_text(contents: Contents) -> tuple[str, list[Announcement]]:
    """Adds the parts in order of importance while they fit. Also returns the announcements left out."""
    spikes: list[str] = []
    counts: list[str] = []
    notes: list[str] = []
    opening = (
        f"{_heading(contents.scope, LONGEST_SMS_NAME)}: "
        + ngettext("%d message.", "%d messages.", contents.total) % contents.total
    )
    counted = _("Keyword matches: %s.") if contents.scope.basis == Basis.LIKELY else _("Confirmed: %s.")

    def text() -> str:
        lists = [
            form % ", ".join(items) for form, items in ((_("Spike: %s."), spikes), (counted, counts)) if items
        ]
        return _in_gsm_alphabet("\n".join([opening, *lists, *notes, _("STOP to end")]))

    def add(items: list[str], item: str) -> bool:
        items.append(item)
        if not (fits := count_segments(text()) <= MAX_SEGMENTS):
            items.pop()
        return fits

    def fill(items: list[str], candidates: list[str]) -> None:
        """Stops at the first that does not fit, so that a small count never replaces a larger one."""
        for item in candidates[len(items) :]:
            if not add(items, item):
                break

    all_spikes = [_spike_name(spike, contents.scope) for spike in contents.spikes]
    all_counts = [f"{name} {count}" for name, count in contents.categories]
    all_notes = [" ".join(_note(each, contents.scope).split()) for each in contents.announcements]
    fill(spikes, all_spikes[:LEADING_SPIKES])
    fill(counts, all_counts[:LEADING_CATEGORIES])
    fill(notes, all_notes)
    # The first announcement always goes. It is cut if need be, and in the end pushes the figures out.
    while all_notes and not notes:
        lengths = range(min(len(all_notes[0]) - 1, 300), SHORTEST_EXCERPT, -5)
        excerpts = [all_notes[0], *(f"{all_notes[0][:length]}..." for length in lengths)]
        if any(add(notes, excerpt) for excerpt in excerpts) or not (counts or spikes):
            break
        (counts or spikes).pop()
    fill(spikes, all_spikes)
    fill(counts, all_counts)
    return text(), contents.announcements[max(1, len(notes)) :]


def _in_gsm_alphabet(text: str) -> str:
    """One letter such as â halves the length of an SMS, so accents are removed if that avoids it."""
    typed = text.translate(str.maketrans("‘’“”–—\u00a0\u202f", "''\"\"--  "))
    plain = "".join(letter if letter in GSM else unicodedata.normalize("NFD", letter)[0] for letter in typed)
    return plain if is_gsm(plain) else text
