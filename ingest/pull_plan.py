"""Which page of a gateway's list to ask for next. Lists come newest first, and a message may be listed late.

A *check* reads down to the newest message of the last check, which is usually one call. A *sweep* reads
the last two days again, a few pages after each check, and finds what was listed late.
Times are epoch seconds.
"""

from dataclasses import asdict, dataclass
from typing import Any

MINUTE, HOUR, DAY = 60, 3600, 86_400
CHECK_EVERY = 20
OVERLAP = HOUR  # A check's first page also shows what was listed up to this late.
FIRST_REACH = DAY  # Older messages are history, which must raise no alert.
LONGEST_REACH = 30 * DAY
CLOCK_SKEW = 10 * MINUTE  # between us and the gateway
SWEEP_DEPTH = 2 * DAY
SWEEP_PAGES_AT_ONCE = 2
REST_PER_PAGE, LONGEST_REST = MINUTE, 15 * MINUTE  # between sweeps
# A quarter of RapidPro's quota, which the whole workspace shares. A backlog may start with a burst.
SECONDS_PER_CALL = HOUR / 900
BURST_CALLS = 100


@dataclass
class Pass:
    """One reading of the list of each of our lines."""

    after: float
    lines: list[str]  # those that are still to be read
    started: float
    cursor: str = ""
    pages: int = 0
    newest: float = 0


@dataclass
class Plan:
    since: float  # Nothing older is ever taken.
    watermark: float = 0  # By the gateway's clock.
    check: Pass | None = None
    sweep: Pass | None = None
    sweep_at: float = 0
    sweep_pages_left: int = 0  # before the next check
    spent_until: float = 0  # The calls made so far have used our share of the quota until then.

    @classmethod
    def load(cls, state: dict[str, Any], added_at: float, now: float) -> "Plan":
        """A time that lies too far ahead comes from before the clock was set back."""
        if not state or state["since"] > now:
            since = max(min(added_at, now) - CLOCK_SKEW, now - FIRST_REACH)
            return cls(since, sweep_at=now + REST_PER_PAGE)
        plan = cls(**state)
        plan.check, plan.sweep = (
            Pass(**state[name]) if state.get(name) else None for name in ("check", "sweep")
        )
        plan.since = max(plan.since, now - LONGEST_REACH)
        plan.watermark = min(plan.watermark, now)
        plan.sweep_at = min(plan.sweep_at, now + LONGEST_REST)
        plan.spent_until = min(plan.spent_until, now + BURST_CALLS * SECONDS_PER_CALL)
        return plan

    def as_state(self) -> dict[str, Any]:
        return asdict(self)

    def next_pass(self, lines: list[str], now: float) -> Pass:
        self.spent_until = max(self.spent_until, now) + SECONDS_PER_CALL
        if self.sweep and self.sweep_pages_left:
            self.sweep_pages_left -= 1
            return self.sweep
        self.check = self.check or Pass(max(self.since, self.watermark - OVERLAP), [*lines], now)
        return self.check

    def advance(self, read: Pass, times: list[float], cursor: str, lines: list[str], now: float) -> None:
        """Call it once the page is stored. The watermark moves only after a check's last page."""
        read.pages += 1
        read.newest = min(max([read.newest, *times]), now)
        is_caught_up = min(times, default=now) <= (self.watermark if read is self.check else 0)
        is_too_old = bool(times) and max(times) < self.since
        read.cursor = "" if (times and is_caught_up) or is_too_old else cursor
        if not read.cursor:
            del read.lines[0]
        if read.lines:
            return
        if read is self.check:
            self.check, self.watermark = None, max(self.watermark, read.newest)
            if not self.sweep and now >= self.sweep_at:
                self.sweep = Pass(self.since, [*lines], now)
            self.sweep_pages_left = SWEEP_PAGES_AT_ONCE if self.sweep else 0
        else:
            self.sweep, self.sweep_pages_left = None, 0
            self.since = max(self.since, read.started - SWEEP_DEPTH)
            self.sweep_at = now + min(read.pages * REST_PER_PAGE, LONGEST_REST)

    def start_over(self, read: Pass) -> None:
        """The gateway may have refused the cursor or a line that we no longer have."""
        if read is self.check:
            self.check = None
        else:
            self.sweep, self.sweep_pages_left = None, 0

    def seconds_to_wait(self, now: float) -> float:
        over_quota = self.spent_until - now - (BURST_CALLS - 1) * SECONDS_PER_CALL
        return max(0 if self.check or self.sweep_pages_left else CHECK_EVERY, over_quota)
