"""Numbers as the Insights pages write and draw them. SVG needs them unlocalised."""

import math
from collections.abc import Sequence
from typing import Any

from django import template
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from triage.analysis.insights.census import SMALLEST_SHOWN
from triage.analysis.insights.counts import Count
from triage.analysis.insights.volumes import Period

register = template.Library()

MINUTE, HOUR, DAY = 60, 3600, 86400


@register.filter
def counted(count: int | None) -> str:
    return f"<{SMALLEST_SHOWN}" if count is None else number_format(count, force_grouping=True)


@register.filter
def quoted(count: Count) -> str:
    """An estimate with its interval, or a dash."""
    if count.estimate is None:
        return "–"
    if count.low == count.high:
        return counted(count.estimate)
    return f"{counted(count.estimate)} ({counted(count.low)}–{counted(count.high)})"


@register.filter
def percent_of(count: int | None, whole: int | None) -> int:
    return round(100 * count / whole) if count and whole else 0


@register.filter
def duration(seconds: int) -> str:
    if seconds < 90:
        return _("%d s") % seconds
    if seconds < 90 * MINUTE:
        return _("%d min") % round(seconds / MINUTE)
    return _("%d h") % round(seconds / HOUR) if seconds < 2 * DAY else _("%d days") % round(seconds / DAY)


@register.filter
def sparkline(series: Sequence[int | None]) -> str:
    """The points of a line in a box of 100 by 20."""
    counts = [count or 0 for count in series] * (2 if len(series) == 1 else 1)
    top, last = max(*counts, 1), len(counts) - 1
    return " ".join(f"{100 * at / last:.1f},{19 - 18 * count / top:.1f}" for at, count in enumerate(counts))


@register.inclusion_tag("insights/bars.html")
def bar_chart(periods: Sequence[Period]) -> dict[str, Any]:
    top = _round_top(max(period.count or 0 for period in periods))
    heights = [100 * (period.count or 0) / top for period in periods]
    bars = [
        {"period": period, "x": str(at), "y": f"{100 - height:.2f}", "height": f"{height:.2f}"}
        for at, (period, height) in enumerate(zip(periods, heights, strict=True))
    ]
    ends = {"first": periods[0], "middle": periods[len(periods) // 2], "last": periods[-1]}
    return {"bars": bars, "width": str(len(bars)), "ticks": [top, top // 2, 0], **ends}


def _round_top(highest: int) -> int:
    """An even, round number for the top of the axis."""
    unit = 10 ** max(0, math.ceil(math.log10(max(highest, 1))) - 1)
    return next(top for step in (2, 3, 4, 6, 8, 10) if (top := step * unit) >= highest and top % 2 == 0)
