"""The lab's names, fields, matrices and curves. SVG needs its numbers unlocalised."""

import math
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse

from ranking.lab.results import CurvePoint
from ranking.lab.settings import RANGES, Settings
from triage.analysis.lab import wording
from triage.analysis.lab.reports import Report

register = template.Library()

LEFT, RIGHT, TOP, BOTTOM = 40, 400, 12, 192


@register.filter
def kind_name(kind: str) -> object:
    return wording.KINDS[kind]


@register.filter
def class_name(label: str) -> object:
    return wording.ANSWERS.get(label, label)


@register.filter
def kinds_in(settings: Settings) -> list[str]:
    return [
        *settings.extractors,
        *["pattern"] * bool(settings.patterns),
        *["column"] * bool(settings.columns),
    ]


@register.filter
def recipe(settings: Settings) -> str:
    names = [wording.KINDS[kind] for kind in kinds_in(settings)]
    names += [label for name, label in wording.SWITCHES.items() if getattr(settings, name)]
    return f"{wording.LEARNERS[settings.learner]} · {', '.join(map(str, names))}"


@register.inclusion_tag("lab/number.html")
def number_field(settings: Settings, name: str) -> dict[str, Any]:
    return {
        "name": name,
        "label": wording.NUMBERS[name],
        "value": getattr(settings, name),
        "range": RANGES[name],
    }


@register.inclusion_tag("lab/matrix.html")
def matrix(
    report: Report, counts: list[list[int]], down: str = "actual", across: str = "predicted", **query: Any
) -> dict[str, Any]:
    """Each cell links to its messages: `down` and `across` name the filters that its labels fill."""
    url = reverse("lab:messages", args=[report.experiment.pk])
    rows = [
        (
            label,
            [
                {
                    "count": count,
                    "url": f"{url}?{urlencode({**query, down: label, across: other})}",
                    "shade": math.ceil(3 * count / max(sum(row), 1)),
                    "is_same": other == label,
                }
                for other, count in zip(report.classes, row, strict=True)
            ],
        )
        for label, row in zip(report.classes, counts, strict=True)
    ]
    return {"classes": report.classes, "rows": rows, "is_difference": down != "actual"}


@register.inclusion_tag("lab/curves.html")
def learning_curves(*reports: Report) -> dict[str, Any]:
    curves: list[tuple[Report, Sequence[CurvePoint]]] = [(each, each.curve) for each in reports if each.curve]
    most = max((point.messages for _, curve in curves for point in curve), default=1)

    def x(messages: float) -> str:
        return f"{LEFT + (RIGHT - LEFT) * messages / most:.1f}"

    def y(kappa: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * max(kappa, 0):.1f}"

    return {
        "curves": [
            (report.experiment, [(x(point.messages), y(point.kappa), point) for point in curve])
            for report, curve in curves
        ],
        "levels": [(y(step / 5), step / 5) for step in range(6)],
        "ticks": [(x(most * step / 4), round(most * step / 4)) for step in range(5)],
    }
