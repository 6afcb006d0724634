from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from rest_framework import serializers as fields

from ingest.languages import message_languages
from ranking.lab.examples import YES_OR_NO
from ranking.lab.results import PARTS
from ranking.lab.settings import EXTRACTORS
from ranking.lab.tokens import words_in
from triage.accounts.requests import PageRequest
from triage.analysis.lab import predictions, serializers, wording
from triage.analysis.lab.experiments import experiments_of
from triage.analysis.lab.models import Experiment
from triage.analysis.lab.reports import Comparison, Report, comparable, lines_of, report_of
from triage.analysis.lab.sources import source_of
from triage.analysis.lab.tables import deletable_tables, tables_of
from triage.categories.access.visibility import worked_categories, worked_category
from triage.categories.matrix.vocabulary import stemmer
from triage.core.abilities import Can
from triage.core.api import IdField, validated
from triage.core.pages import page
from triage.setup.workbench.lists import editable_categories

PAGE_SIZE = 25
LABEL_HEADINGS = ("categories", "category", "label", "labels", "class")


class Choices(fields.Serializer):
    """What the lab's pages read from their addresses."""

    category = serializers.Optional()
    table = IdField(required=False)
    like = IdField(required=False)
    other = IdField(required=False)
    part = serializers.Part()
    label = serializers.Optional(max_length=500)  # type: ignore[assignment]


@page(Can.USE_LAB)
def home(request: PageRequest) -> HttpResponse:
    user = request.user
    shown = _page(request, experiments_of(user), 10)
    context = {
        "page": shown,
        "experiments": [
            (each, Report(user, each).scores() if each.progress == each.Progress.DONE else None)
            for each in shown
        ],
        "is_busy": any(each.is_pending for each in shown),
        "categories": worked_categories(user),
        "tables": tables_of(user) | deletable_tables(user),
    }
    return render(request, "lab/home.html", context)


@page(Can.USE_LAB)
def new_experiment(request: PageRequest) -> HttpResponse:
    user, chosen = request.user, validated(Choices, request.GET)
    draft = Experiment(options={"languages": message_languages()})
    if "like" in chosen:
        draft = get_object_or_404(experiments_of(user), pk=chosen["like"])
    elif "table" in chosen:
        draft.table = get_object_or_404(tables_of(user), pk=chosen["table"])
        draft.label_column = next(
            (name for name in draft.table.columns if name.lower() in LABEL_HEADINGS), ""
        )
    elif chosen["category"]:
        draft.category = worked_category(user, chosen["category"])
    else:
        return redirect("lab:home")
    context = {
        "draft": draft,
        "settings": draft.settings,
        "extractors": EXTRACTORS,
        "switches": [
            (name, label, getattr(draft.settings, name)) for name, label in wording.SWITCHES.items()
        ],
        "learners": wording.LEARNERS,
        "columns": source_of(user, draft).columns,
    }
    return render(request, "lab/new.html", context)


@page(Can.USE_LAB)
def results(request: PageRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(experiments_of(request.user), pk=pk)
    if experiment.progress != Experiment.Progress.DONE:
        return render(request, "lab/unfinished.html", {"experiment": experiment})
    report, part = Report(request.user, experiment), validated(Choices, request.GET)["part"]
    scores = {name: report.scores(name) for name in PARTS}
    rows = [(name, label, scores[name]) for name, label in wording.PARTS.items()]
    return _show(
        request, report, "results", part=part, part_name=wording.PARTS[part], rows=rows, scores=scores[part]
    )


@page(Can.USE_LAB)
def features(request: PageRequest, pk: int) -> HttpResponse:
    report, query = report_of(request.user, pk), validated(serializers.FeatureQuerySerializer, request.GET)
    shown = _page(request, report.feature_rows(**query))
    categories = editable_categories(request.user)
    slug = validated(Choices, request.GET)["category"]
    target = categories.filter(slug=slug).first() or report.experiment.category
    stems = stemmer().stems
    listed = {tuple(stems(each.folded.split())) for each in target.keywords.all()} if target else set()
    rows = []
    for row in shown:
        words = words_in(row.name)
        rows.append((row, bool(words), tuple(words if report.settings.stem else stems(words)) in listed))
    context = {"query": query, "page": shown, "rows": rows, "categories": categories, "target": target}
    label = query["label"] or report.classes[-1]
    return _show(request, report, "features", label=label, orders=wording.ORDERS, **context)


@page(Can.USE_LAB)
def messages(request: PageRequest, pk: int) -> HttpResponse:
    report, query = report_of(request.user, pk), validated(serializers.LabLineQuerySerializer, request.GET)
    shown = _page(request, lines_of(request.user, report, **query))
    kind, _, text = (report.feature(query["feature"])[0] if "feature" in query else "").partition(":")
    return _show(request, report, "messages", query=query, page=shown, kind=kind, feature=text)


@page(Can.USE_LAB)
def compare(request: PageRequest, pk: int) -> HttpResponse:
    report, chosen = report_of(request.user, pk), validated(Choices, request.GET)
    finished = experiments_of(request.user).filter(progress=Experiment.Progress.DONE).exclude(pk=pk)
    others = [each for each in finished if comparable(each, report.experiment)]
    context: dict[str, Any] = {"others": others, "part": chosen["part"]}
    if other := chosen.get("other", others and others[0].pk):
        both = Comparison(report, report_of(request.user, other), chosen["part"])
        context |= {"both": both, "sides": [(report, both.first_scores), (both.second, both.second_scores)]}
    return _show(request, report, "compare", **context)


@page(Can.USE_LAB)
def predict(request: PageRequest, pk: int) -> HttpResponse:
    user = request.user
    context = {
        "tables": tables_of(user).filter(size__gt=0),
        "views": user.saved_views.all(),
        "categories": worked_categories(user),
        "predictions": predictions.predictions_of(user).filter(experiment=pk),
    }
    return _show(request, report_of(user, pk), "predict", **context)


@page(Can.USE_LAB)
def prediction(request: PageRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(predictions.predictions_of(request.user), pk=pk)
    report, label = report_of(request.user, found.experiment_id), validated(Choices, request.GET)["label"]
    counts = predictions.count_labels(found)
    context = {
        "prediction": found,
        "label": label,
        "labels": counts.items(),
        "total": sum(counts.values()),
        "is_yes_or_no": tuple(report.classes) == YES_OR_NO,
        "page": _page(request, predictions.Lines(found, label))
        if found.progress == found.Progress.DONE
        else None,
    }
    return _show(request, report, "prediction", **context)


def _page(request: PageRequest, items: Any, size: int = PAGE_SIZE) -> Page:
    return Paginator(items, size).get_page(request.GET.get("page"))


def _show(request: PageRequest, report: Report, tab: str, **context: Any) -> HttpResponse:
    context |= {"report": report, "experiment": report.experiment, "tab": tab, "parts": wording.PARTS}
    return render(request, f"lab/{tab}.html", context)
