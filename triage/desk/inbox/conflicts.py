"""The one mechanism for stale writes. Every action on a message or a case goes through `Objections`.

A page says which version of each message it showed. A version is the id of the last line in the
timeline of the message's case. If someone else has since done something that the action would
replace, nothing changes, and the user chooses between "Use mine" and "Leave it".
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from django.http import Http404
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.masking import text_for
from triage.categories.access.visibility import visible_ids
from triage.categories.models import Entry
from triage.core.errors import ObjectionError
from triage.desk.inbox.models import Event
from triage.desk.inbox.timeline import known_events

EXCERPT_LENGTH = 60

Kind = Event.Kind
_SET_ASIDE = {Kind.DISMISS, Kind.SPAM}
_URGENCY = {Kind.URGENT, Kind.NOT_URGENT}
_REGROUPED = {Kind.SPLIT, Kind.MERGE}
_NEWS = {Kind.FOLLOW_UP, Kind.QUESTION, Kind.FINISH_REFERRAL, Kind.DECLINE_REFERRAL}
_WORK = {Kind.OUTCOME, Kind.REFER, Kind.FOLLOW_UP}
_REFERRAL = {Kind.TAKE_REFERRAL, Kind.DECLINE_REFERRAL, Kind.WITHDRAW_REFERRAL, Kind.FINISH_REFERRAL}

# For each action, what it would replace. These look at the message alone.
ON_MESSAGE: dict[str, set[Kind]] = {
    Kind.YES: _SET_ASIDE,
    Kind.NO: {Kind.OUTCOME, Kind.DUE},
    Kind.UNSURE: {Kind.OUTCOME, Kind.DUE},
    Kind.DISMISS: {Kind.SPAM, Kind.REOPEN, Kind.URGENT, Kind.ASSIGN} | _WORK,
    Kind.SPAM: {Kind.DISMISS, Kind.REOPEN, Kind.URGENT, Kind.ASSIGN} | _WORK,
    Kind.REOPEN: _SET_ASIDE,
    Kind.URGENT: _URGENCY,
    Kind.NOT_URGENT: _URGENCY,
    Kind.TRANSLATE: {Kind.TRANSLATE, Kind.REDACT},
    Kind.PLACE: {Kind.PLACE},
    Kind.LANGUAGE: {Kind.LANGUAGE},
}
# These look at its whole case.
ON_CASE: dict[str, set[Kind]] = {
    Kind.OUTCOME: _WORK | _NEWS | _REGROUPED | _SET_ASIDE | {Kind.YES},
    Kind.DUE: {Kind.DUE, Kind.OUTCOME},
    Kind.ASSIGN: {Kind.ASSIGN} | _REGROUPED,
    Kind.REPLY: {Kind.REPLY, Kind.FOLLOW_UP},
    Kind.REFER: {Kind.REFER, Kind.OUTCOME} | _SET_ASIDE,
    Kind.WITHDRAW_REFERRAL: _REFERRAL | {Kind.PROGRESS, Kind.QUESTION},
    Kind.FIELD: {Kind.FIELD},
    Kind.SHARE: {Kind.SHARE},
    Kind.ANSWER: {Kind.ANSWER},
    Kind.SPLIT: _REGROUPED,
    Kind.MERGE: _REGROUPED | {Kind.ASSIGN},
}


class Terms(NamedTuple):
    """What a request says about its write. A script need say nothing."""

    key: str = ""
    versions: Mapping[int, int] = {}
    overwrite: bool = False


def require_visible(user: User, message_ids: Collection[int]) -> None:
    if visible_ids(user, list(message_ids)) != set(message_ids):
        raise Http404


def case_ids_of(message_ids: Collection[int]) -> set[int]:
    """Not a subquery. With statistics from before the first cases, PostgreSQL would read them all for it."""
    return set(filter(None, Entry.objects.filter(pk__in=list(message_ids)).values_list("case", flat=True)))


def case_mates(message_ids: Collection[int]) -> dict[int, list[int]]:
    """For each message, those of its case, oldest first. One without a case stands alone."""
    cases, by_case = case_ids_of(message_ids), defaultdict(list)
    for pk, case in Entry.objects.filter(case__in=cases).order_by("pk").values_list("pk", "case"):
        by_case[case].append(pk)
    mates = {pk: members for members in by_case.values() for pk in members}
    return {pk: mates.get(pk, [pk]) for pk in message_ids}


def latest_events(events: Iterable[Event], mates: Mapping[int, list[int]]) -> dict[int, Event]:
    """For each message, the last of these events on it or on its mates."""
    last = {event.message_id: event for event in events}
    found = {pk: [last[mate] for mate in members if mate in last] for pk, members in mates.items()}
    return {pk: max(some, key=lambda event: event.pk) for pk, some in found.items() if some}


def clashing_events(user: User, action: str, message_ids: Collection[int]) -> dict[int, Event]:
    """For each message, the last thing that someone else did which this action would replace."""
    mates = case_mates(message_ids) if action in ON_CASE else {pk: [pk] for pk in message_ids}
    events = known_events(user, {pk for members in mates.values() for pk in members})
    kinds = {*ON_MESSAGE.get(action, ()), *ON_CASE.get(action, ())}
    return latest_events(events.filter(kind__in=kinds).exclude(user=user), mates)


def stale_reason(event: Event) -> str:
    detail = "" if event.is_written else event.detail
    return _("Meanwhile: %s.") % (f"{event.headline} ({detail})" if detail else event.headline)


class Objections:
    """Gathers the reasons to ask before a write, so that one answer settles them all.

    Use it inside `changing()`. `check` raises, and so takes back whatever was changed meanwhile.
    """

    def __init__(self, user: User, terms: Terms) -> None:
        self.user, self.terms = user, terms
        self.reasons: dict[int, list[str]] = defaultdict(list)
        self.choice = _("Use mine")

    def add(self, message_id: int, reason: str, choice: str = "") -> None:
        if reason not in self.reasons[message_id]:
            self.reasons[message_id].append(reason)
        self.choice = choice or self.choice

    def add_if_stale(self, action: str, text: str | None = None) -> None:
        """A colleague who did the same, with the same `text`, is no reason to ask."""
        if self.terms.versions and not self.terms.overwrite and (action in ON_CASE or self._has_news):
            for pk, event in clashing_events(self.user, action, self.terms.versions).items():
                if event.pk > self.terms.versions[pk] and (event.kind, event.text) != (action, text):
                    self.add(pk, stale_reason(event))

    @cached_property
    def _has_news(self) -> bool:
        """Whether others may have done something to the messages since. Mostly they have not."""
        versions = self.terms.versions
        later = Event.objects.filter(message__in=list(versions), pk__gt=min(versions.values()))
        return any(user_id != self.user.pk for user_id in later.values_list("user", flat=True))

    def check(self) -> None:
        if self.terms.overwrite or not self.reasons:
            return
        texts = dict(Message.objects.filter(pk__in=list(self.reasons)).values_list("pk", "text"))
        objections = [
            {
                "message": pk,
                "text": Truncator(text_for(self.user, texts.get(pk, ""))).chars(EXCERPT_LENGTH),
                "reason": " ".join(reasons),
            }
            for pk, reasons in sorted(self.reasons.items())
        ]
        raise ObjectionError(str(objections[0]["reason"]), self.choice, objections)


def check_fresh(user: User, terms: Terms, action: str, text: str | None = None) -> None:
    objections = Objections(user, terms)
    objections.add_if_stale(action, text)
    objections.check()
