"""Chooses who hears of each alert, and who is next when they do not answer."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from ingest.bulk import insert_rows
from triage.accounts.models import User
from triage.alerts.models import Alert, Call, Level, Shift, UrgencySettings, Webhook
from triage.alerts.raising import look_again
from triage.alerts.rota import on_duty
from triage.categories.access import visible_messages
from triage.categories.models import Answer, Category, Entry, Restriction, Verdict
from triage.categories.scores import rankers_for
from triage.categories.vocabulary import matcher_for

STEP = 500
LAST_RESORT = max(Level) + 1  # Someone on duty for another category is better than nobody.


def route_due_alerts() -> int:
    now = timezone.now()
    # The latest first: a new emergency does not wait behind a flood that is being escalated.
    due = list(Alert.objects.filter(due_at__lte=now).order_by("-due_at").values_list("pk", flat=True)[:STEP])
    if not due:
        return 0
    shifts, webhooks = on_duty(now), list(Webhook.objects.all())
    raisers = (
        dict(Alert.objects.open().filter(pk__in=due).values_list("pk", "raised_by"))
        if shifts or webhooks
        else {}
    )
    calls = _calls(raisers, shifts, webhooks) if raisers else []
    escalating = {alert_id for alert_id, user_id, _webhook_id in calls if user_id}
    patience = timedelta(minutes=UrgencySettings.load().escalate_minutes)
    with transaction.atomic():
        insert_rows(Call, ["alert_id", "user_id", "webhook_id"], calls)
        Alert.objects.filter(pk__in=escalating).update(due_at=now + patience)
        Alert.objects.filter(pk__in=set(due) - escalating, due_at__lte=now).update(due_at=None)
    return len(due)


def notice_handover() -> int:
    """Whoever comes on duty hears of what is still open."""
    running = sorted(shift.pk for shift in on_duty(timezone.now()))
    if running == UrgencySettings.load().on_duty:
        return 0
    with transaction.atomic():
        UrgencySettings.objects.update_or_create(pk=1, defaults={"on_duty": running})
        look_again()
    return 1


def may_hear(recipient: User | Webhook, message_ids: Collection[int]) -> set[int]:
    """The access rule for a person. A webhook is cleared only for the category that it was set up for."""
    if isinstance(recipient, User):
        return set(visible_messages(recipient).filter(pk__in=message_ids).values_list("pk", flat=True))
    holds = _holds(message_ids)
    return {pk for pk in message_ids if pk not in holds or recipient.category_id in holds[pk]}


def _calls(
    raisers: Mapping[int, int | None], shifts: Sequence[Shift], webhooks: Sequence[Webhook]
) -> list[tuple[int, int | None, int | None]]:
    """For each alert, its webhooks and the lowest level of people who have not been called yet."""
    message_ids = list(raisers)
    watched = {shift.category for shift in shifts if shift.category}
    watched |= {hook.category for hook in webhooks if hook.category}
    recipients: set[User | Webhook] = {*webhooks, *(shift.user for shift in shifts)}
    categories = _categories(message_ids, watched)
    audible = {each: may_hear(each, message_ids) for each in recipients}
    made = set(Call.objects.filter(alert__in=message_ids).values_list("alert", "user", "webhook"))
    calls: list[tuple[int, int | None, int | None]] = []
    for pk, raiser in raisers.items():
        concerned = {None, *categories[pk]}
        calls += [
            (pk, None, hook.pk) for hook in webhooks if hook.category_id in concerned and pk in audible[hook]
        ]
        levels = defaultdict(set)
        for shift in shifts:
            if (
                pk in audible[shift.user]
                and shift.user_id != raiser
                and (pk, shift.user_id, None) not in made
            ):
                levels[shift.level if shift.category_id in concerned else LAST_RESORT].add(shift.user_id)
        if levels:
            calls += [(pk, user_id, None) for user_id in levels[min(levels)]]
    return [call for call in calls if call not in made]


def _holds(message_ids: Collection[int]) -> dict[int, set[int]]:
    holds = defaultdict(set)
    for pk, category_id in Restriction.objects.filter(message__in=message_ids, released=False).values_list(
        "message", "category"
    ):
        holds[pk].add(category_id)
    return holds


def _categories(message_ids: list[int], watched: set[Category]) -> dict[int, set[int]]:
    """The categories that hold each message or, if none does, those that accepted it or want it.

    It reads the entries' own words: the matrix may be busy catching up with an import.
    """
    stored = dict(Entry.objects.filter(pk__in=message_ids).values_list("pk", "words"))
    sequences = [np.frombuffer(stored.get(pk, b""), "<i4") for pk in message_ids]
    ids, offsets = np.concatenate(sequences), np.cumsum([0, *map(len, sequences)])
    found: dict[int, set[int]] = {pk: set() for pk in message_ids}
    for ranker in rankers_for(category for category in watched if not category.restricted):
        matches = matcher_for(ranker.keywords).matches(ids, offsets)
        for row in np.flatnonzero(matches | ranker.guesses(ids, offsets, matches)):
            found[message_ids[row]].add(ranker.category.pk)
    accepted = Verdict.objects.filter(message__in=message_ids, answer=Answer.YES)
    for pk, category_id in accepted.values_list("message", "category"):
        found[pk].add(category_id)
    return found | _holds(message_ids)
