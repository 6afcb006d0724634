"""Chooses who hears of each alert, and who is next when they do not answer."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from functools import cache

import numpy as np
from django.db import transaction
from django.utils import timezone

from triage.accounts.models import User
from triage.categories.access.visibility import holders_of, visible_ids
from triage.categories.learning.scores import rankers_for
from triage.categories.matrix.vocabulary import matcher_for
from triage.categories.models import Answer, Bar, Category, Entry, Verdict
from triage.categories.scheme import linked, with_ancestor_ids, with_descendants
from triage.core.abilities import Can
from triage.detection.alerts.models import Alert, Call, Level, UrgencySettings, Webhook
from triage.detection.alerts.raising import reroute
from triage.detection.alerts.rota import on_duty, reachable, responders

STEP = 500
OTHER_CATEGORY = max(Level) + 1  # Someone on duty for another category is better than nobody.
OFF_DUTY = OTHER_CATEGORY + 1  # For a restricted message, cleared staff who are off duty come last.


def route_due_alerts() -> int:
    now = timezone.now()
    # The latest go first, so a new emergency does not wait behind a flood that is being escalated.
    due = list(Alert.objects.filter(due_at__lte=now).order_by("-due_at").values_list("pk", flat=True)[:STEP])
    if not due:
        return 0
    alerts = list(Alert.objects.open().filter(pk__in=due).select_related("message"))
    calls: list[Call] = []
    due_times: dict[datetime | None, list[int]] = defaultdict(list)
    if alerts:
        router = Router([alert.pk for alert in alerts], now)
        for alert in alerts:
            people, due_at = router.call_people(alert)
            calls += people + router.call_webhooks(alert)
            due_times[due_at].append(alert.pk)
    due_times[None] += set(due) - {alert.pk for alert in alerts}
    with transaction.atomic():
        Call.objects.bulk_create(calls)
        for due_at, ids in due_times.items():
            Alert.objects.filter(pk__in=ids, due_at__lte=now).update(due_at=due_at)
    return len(due)


class Router:
    """Decides from the calls so far and from who can see each message now, so it can be asked at any time."""

    def __init__(self, message_ids: list[int], now: datetime) -> None:
        self.now = now
        self.escalation_delay = timedelta(minutes=UrgencySettings.load().escalate_minutes)
        self.shifts, self.webhooks = on_duty(now), list(Webhook.objects.select_related("category"))
        self.people = {user.pk: user for user in reachable(responders())}
        self.readable = cache(lambda recipient: readable_by(recipient, message_ids))
        self.holds = holders_of(message_ids)
        self.bars = list(Bar.objects.values_list("user", "message", "sender")) if self.holds else []
        watched = [shift.category for shift in self.shifts] + [hook.category for hook in self.webhooks]
        self.categories = with_ancestor_ids(_categories(message_ids, set(filter(None, watched))) | self.holds)
        self.calls: dict[int, list[Call]] = defaultdict(list)
        for call in Call.objects.filter(alert__in=message_ids).exclude(status=Call.Status.REPLACED):
            self.calls[call.alert_id].append(call)

    def call_webhooks(self, alert: Alert) -> list[Call]:
        called = {call.webhook_id for call in self.calls[alert.pk]}
        return [
            Call(alert=alert, webhook=hook)
            for hook in self.webhooks
            if hook.pk not in called
            and self._concerns(alert, hook.category_id)
            and alert.pk in self.readable(hook)
        ]

    def call_people(self, alert: Alert) -> tuple[list[Call], datetime | None]:
        """The calls to make now, and when to look again."""
        times = [
            call.at
            for call in self.calls[alert.pk]
            if call.status == Call.Status.MADE and not call.is_chase and self._sees(call.user_id, alert)
        ]
        # A call dated in the future was made before the clock was set back.
        awaited = [at for at in times if self.now - self.escalation_delay < at <= self.now]
        chosen = set() if awaited else self._next_level(alert)
        is_late = len(awaited) < len(times)
        nobody_knows = not (times or chosen or self._sees(alert.raised_by_id, alert))
        if alert.pk in self.holds and (is_late or nobody_knows):
            chosen |= self._supervisors(alert)
        calls = [
            Call(alert=alert, user_id=pk, at=self.now, is_chase=not self._sees(pk, alert)) for pk in chosen
        ]
        awaited += [call.at for call in calls if not call.is_chase]
        return calls, max(awaited) + self.escalation_delay if awaited else None

    def _next_level(self, alert: Alert) -> set[int]:
        """The lowest level of people who can see the message and have not been called."""
        called = {alert.raised_by_id} | {call.user_id for call in self.calls[alert.pk] if not call.is_chase}
        candidates = [
            (shift.level if self._concerns(alert, shift.category_id) else OTHER_CATEGORY, shift.user_id)
            for shift in self.shifts
        ]
        if alert.pk in self.holds:
            candidates += [(OFF_DUTY, pk) for pk in self.people]
        able = [(level, pk) for level, pk in candidates if pk not in called and self._sees(pk, alert)]
        lowest = min((level for level, _pk in able), default=None)
        return {pk for level, pk in able if level == lowest}

    def _supervisors(self, alert: Alert) -> set[int]:
        """Chooses those on duty, or all if none is. One barred from the sender may be the accused."""
        calls = self.calls[alert.pk]
        barred = {
            user_id
            for user_id, message_id, sender_id in self.bars
            if message_id == alert.pk or (sender_id and sender_id == alert.message.sender_id)
        }
        # A supervisor who was called as cleared staff and did not answer cannot chase themselves.
        passed = {call.user_id for call in calls if call.status == Call.Status.FAILED} | {
            call.user_id for call in calls if not call.is_chase and self._sees(call.user_id, alert)
        }
        able = {pk for pk, user in self.people.items() if user.can(Can.SUPERVISE)} - barred - passed
        chosen = able & {shift.user_id for shift in self.shifts} or able
        return chosen - {call.user_id for call in calls if call.is_chase}

    def _sees(self, user_id: int | None, alert: Alert) -> bool:
        return user_id in self.people and alert.pk in self.readable(self.people[user_id])

    def _concerns(self, alert: Alert, category_id: int | None) -> bool:
        return category_id is None or category_id in self.categories[alert.pk]


def notice_handover() -> int:
    """Whoever comes on duty hears of what is still open."""
    running = sorted(shift.pk for shift in on_duty(timezone.now()))
    if running == UrgencySettings.load().on_duty:
        return 0
    with transaction.atomic():
        UrgencySettings.objects.update_or_create(pk=1, defaults={"on_duty": running})
        reroute()
    return 1


def readable_by(recipient: User | Webhook, message_ids: Collection[int]) -> set[int]:
    """Applies the access rule. A webhook is cleared only for the category that it was set up for."""
    if isinstance(recipient, User):
        return visible_ids(recipient, list(message_ids))
    holds = holders_of(message_ids)
    return {pk for pk in message_ids if pk not in holds or recipient.category_id in holds[pk]}


def cleared_for(message_ids: Collection[int]) -> list[User]:
    """Staff who could answer for any of these restricted messages."""
    categories = set().union(*holders_of(message_ids).values())
    members = responders().filter(categories__in=categories).distinct()
    return [user for user in members if readable_by(user, message_ids)]


def _categories(message_ids: list[int], watched: set[Category]) -> dict[int, set[int]]:
    """The categories that accepted each message or want it.

    It reads the entries' own words: the matrix may be busy catching up with an import.
    """
    stored = dict(Entry.objects.filter(pk__in=message_ids).values_list("pk", "words"))
    sequences = [np.frombuffer(stored.get(pk, b""), "<i4") for pk in message_ids]
    ids, offsets = np.concatenate(sequences), np.cumsum([0, *map(len, sequences)])
    found: dict[int, set[int]] = {pk: set() for pk in message_ids}
    tree = linked(Category.objects.all()) if watched else []
    below = {each for category in tree if category in watched for each in with_descendants(category)}
    for ranker in rankers_for(category for category in below if not category.restricted):
        matches = matcher_for(ranker.keywords).matches(ids, offsets)
        for row in np.flatnonzero(matches | ranker.guesses(ids, offsets, matches)):
            found[message_ids[row]].add(ranker.category.pk)
    accepted = Verdict.objects.filter(message__in=message_ids, answer=Answer.YES)
    for pk, category_id in accepted.values_list("message", "category"):
        found[pk].add(category_id)
    return found
