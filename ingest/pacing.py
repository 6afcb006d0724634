"""How much a gateway may send, and when. Callers hold its row's lock and save it."""

from datetime import datetime, timedelta

from django.utils import timezone

from ingest.adapters.base import RetryLater, Uncertain
from ingest.limits import MAX_SEGMENTS
from ingest.models import Gateway, Outgoing
from ingest.regional import local_today

PACING_FIELDS = ["spent_on", "spent", "spent_on_alerts", "busy_until", "paused_until", "failures"]
HEAD_START = timedelta(seconds=1)  # Workers poll, so the texts of one second may go together.
FIRST_WAIT_SECONDS = 2
LONGEST_WAIT_SECONDS = 300
DOUBLINGS_WHEN_HARMLESS = 5
CLOCK_SKEW = timedelta(minutes=1)  # between the machines of one installation


def spent_today(gateway: Gateway, *, on_alerts: bool) -> int:
    if gateway.spent_on != local_today():
        return 0
    return gateway.spent_on_alerts if on_alerts else gateway.spent


def left_today(gateway: Gateway, *, for_alerts: bool) -> int:
    """Alerts have a budget of their own, so that a spent cap silences none of them."""
    allowed = gateway.alert_budget if for_alerts else gateway.daily_cap
    return allowed - spent_today(gateway, on_alerts=for_alerts)


def forget_impossible_waits(gateway: Gateway, now: datetime) -> None:
    """A wait that is longer than we would ever set comes from before the clock was set back."""
    longest_text = timedelta(minutes=MAX_SEGMENTS / gateway.per_minute)
    if gateway.busy_until > now + longest_text + CLOCK_SKEW:
        gateway.busy_until = gateway.paused_until = now
    elif not gateway.failures:  # Only a failure pauses a gateway.
        gateway.paused_until = min(gateway.paused_until, now)


def latest_retry(now: datetime) -> datetime:
    """No text waits longer than this, unless its whole gateway is paused."""
    return now + timedelta(seconds=LONGEST_WAIT_SECONDS) + CLOCK_SKEW


def is_ready(gateway: Gateway, now: datetime) -> bool:
    return gateway.paused_until <= now and gateway.busy_until < now + HEAD_START


def charge(gateway: Gateway, outgoing: Outgoing, now: datetime) -> bool:
    """Count a text against the day's allowance and the rate, if both have room for it."""
    if not is_ready(gateway, now) or outgoing.cost > left_today(gateway, for_alerts=outgoing.is_alert):
        return False
    _spend(gateway, outgoing, outgoing.cost)
    gateway.busy_until = max(gateway.busy_until, now) + timedelta(minutes=outgoing.cost / gateway.per_minute)
    return True


def refund(gateway: Gateway, outgoing: Outgoing) -> None:
    _spend(gateway, outgoing, -outgoing.cost)


def pause(gateway: Gateway, trouble: RetryLater | Uncertain) -> None:
    """A try that certainly fails does no harm, so its pause stays short and new alerts wait less."""
    failures = (
        min(gateway.failures, DOUBLINGS_WHEN_HARMLESS)
        if isinstance(trouble, RetryLater)
        else gateway.failures
    )
    gateway.paused_until = max(gateway.paused_until, back_off(failures, trouble.seconds))


def back_off(failures: int, asked_seconds: float = 0) -> datetime:
    """When to try again after so many failures in a row."""
    seconds = min(FIRST_WAIT_SECONDS * 2 ** min(failures - 1, 20), LONGEST_WAIT_SECONDS)
    return timezone.now() + timedelta(seconds=max(seconds, asked_seconds))


def _spend(gateway: Gateway, outgoing: Outgoing, segments: int) -> None:
    if gateway.spent_on != local_today():
        gateway.spent_on, gateway.spent, gateway.spent_on_alerts = local_today(), 0, 0
    if outgoing.is_alert:
        gateway.spent_on_alerts = max(gateway.spent_on_alerts + segments, 0)
    else:
        gateway.spent = max(gateway.spent + segments, 0)
