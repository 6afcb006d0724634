"""Run a text-mining experiment on a labelled table: extract features, build a model and measure it.

Prints the scores, the confusion matrix, the most telling features and the likely wrong labels.
With --predict, it prints CSV instead: id, label and score for each row of another table.
"""

import argparse
import json
import sys
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from lexicons.errors import InputError
from triage.commands._columns import add_column_option
from triage.commands._ranking import positive_number

if TYPE_CHECKING:
    from ranking.lab.examples import Examples
    from ranking.lab.results import Result
    from ranking.lab.settings import Settings

SWITCHES = {
    "counts": "count each feature, rather than note its presence",
    "punctuation": "treat punctuation marks as words",
    "stem": "reduce words to their stems",
    "skip_stop_words": "leave out features that hold only stop words",
}
NUMBERS = {
    "shortest_characters": "the shortest character n-gram",
    "longest_characters": "the longest character n-gram",
    "stretchy_words": "the most words in a stretchy pattern",
    "stretchy_gap": "the most words in its gap",
    "min_messages": "leave out features that fewer training messages have",
    "best_features": "keep only so many features, by chi-squared; 0 keeps all",
    "folds": "folds of cross-validation",
    "development": "per cent of the messages set aside for development",
    "test": "per cent set aside for the final test",
    "seed": "decides the parts and the folds",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from ranking.lab.settings import EXTRACTORS, LEARNERS, Settings

    add = parser.add_argument
    add("table", metavar="TABLE", help="a table with `text`, a column of labels and, if known, `sender`")
    add("--label", metavar="HEADING", help="the column of labels (default: categories, or label)")
    add("--look-for", default="", metavar="LABEL", help="tell this one label from all the rest")
    add(
        "--features",
        default="unigrams",
        metavar="KINDS",
        help=f"with commas between: {', '.join(EXTRACTORS)}",
    )
    add("--pattern", action="append", default=[], metavar="REGEX", help="a regular expression as a feature")
    add("--feature-column", action="append", default=[], metavar="HEADING", help="a column as a feature")
    for name, text in SWITCHES.items():
        add(f"--{name.replace('_', '-')}", action="store_true", help=text)
    for name, text in NUMBERS.items():
        default = getattr(Settings, name)
        add(f"--{name.replace('_', '-')}", type=int, default=default, metavar="N", help=f"{text} ({default})")
    add("--learner", choices=LEARNERS, default=Settings.learner, help="default: %(default)s")
    add("--against", choices=LEARNERS, help="compare with this learner, on the same features and folds")
    add("--keywords", default="", metavar="WORDS", help="for the pooled learner, with commas between")
    add("--language", default="en", help="ISO 639 codes, with commas between (default: en)")
    add("--final-test", action="store_true", help="also show the scores of the final test")
    add("--top", type=positive_number, default=15, metavar="N", help="how many features and labels to list")
    add("--json", action="store_true", help="print everything as JSON")
    add("--predict", metavar="FILE", help="learn from all of TABLE, and print a label for each row of FILE")
    add_column_option(parser, ("text", "id", "sender"))
    add_column_option(parser, ("text", "id"), "--predict-column")


def run(options: argparse.Namespace) -> None:
    from lexicons.languages import language_codes
    from ranking.lab.settings import Settings

    settings = Settings(
        extractors=_listed(options.features),
        patterns=options.pattern,
        columns=options.feature_column,
        learner=options.learner,
        keywords=_listed(options.keywords),
        languages=language_codes(options.language),
        **{name: getattr(options, name) for name in SWITCHES | NUMBERS},
    )
    settings.check()
    if settings.keywords and "pooled" not in (options.learner, options.against):
        raise InputError("--keywords is for the pooled learner. Add --learner pooled.")
    ids, examples = _read(options)
    if not options.predict:
        print(_measure(ids, examples, settings, options))
        return
    _predict(examples, _for_learner(settings, options.learner), options)
    if options.json or options.against or options.final_test:
        print(_measure(ids, examples, settings, options), file=sys.stderr)


def _for_learner(settings: "Settings", learner: str) -> "Settings":
    return replace(settings, learner=learner, keywords=settings.keywords if learner == "pooled" else ())


def _measure(ids: list[str], examples: "Examples", settings: "Settings", options: argparse.Namespace) -> str:
    import numpy as np

    from ranking.lab.comparison import difference
    from ranking.lab.experiment import run_experiment
    from ranking.lab.results import CROSS_VALIDATION

    result = run_experiment(examples, _for_learner(settings, options.learner))
    report = {"settings": asdict(settings), **_report(result, settings, ids, options)}
    if options.against:
        rival = run_experiment(examples, _for_learner(settings, options.against))
        rows = np.flatnonzero(result.predictions.part == CROSS_VALIDATION)
        found = difference(result.predictions, rows, rival.predictions, rows, len(result.classes))
        scores = _report(rival, settings, ids, options)["scores"]
        report["against"] = {"learner": options.against, "scores": scores, **found._asdict()}
    return json.dumps(report) if options.json else _as_text(report)


def _predict(examples: "Examples", settings: "Settings", options: argparse.Namespace) -> None:
    from ingest.tables.reader import read_table
    from ingest.tables.writer import write_csv
    from ranking.lab.examples import Examples, require_filled
    from ranking.lab.prediction import predict

    required = ("text", *settings.columns)
    table = read_table(options.predict, required, ("id",), chosen=dict(options.predict_column))
    if len(table):
        require_filled(table.headings["text"], table.column("text"))
    unlabelled = Examples(
        table.column("text"), columns={name: table.column(name) for name in settings.columns}
    )
    answers = zip(table.ids(), predict(examples, unlabelled, settings), strict=True)
    write_csv(
        sys.stdout,
        ["id", "label", "score"],
        ((id_, label, f"{score:.6f}") for id_, (label, score) in answers),
    )


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _read(options: argparse.Namespace) -> tuple[list[str], "Examples"]:
    from itertools import compress

    from ingest.tables.labels import read_labels
    from ingest.tables.reader import read_table
    from ranking.lab.examples import Examples, require_filled
    from ranking.lab.settings import MAX_MESSAGES

    label = options.label or "categories"
    if label in options.feature_column:
        raise InputError("The column of labels cannot be a feature too.")
    required, chosen = ("text", label, *options.feature_column), dict(options.column)
    table = read_table(options.table, required, ("id", "sender"), chosen=chosen, max_rows=MAX_MESSAGES)
    for name in required:
        require_filled(table.headings[name], table.column(name))
    labels = read_labels(table.column(label), table.headings[label], options.look_for)

    def labelled(cells: list[str]) -> list[str]:
        return list(compress(cells, labels))

    columns = {name: labelled(table.column(name)) for name in options.feature_column}
    texts, senders = labelled(table.column("text")), labelled(table.column("sender"))
    return labelled(table.ids()), Examples(texts, labelled(labels), senders, columns=columns)


def _report(
    result: "Result", settings: "Settings", ids: list[str], options: argparse.Namespace
) -> dict[str, Any]:
    import numpy as np

    from ranking.lab.results import CROSS_VALIDATION, PARTS, TEST
    from ranking.lab.scores import feature_table, scores_of

    classes, predictions = result.classes, result.predictions
    scores = {
        part: found._asdict() | {"classes": [each._asdict() for each in found.classes]}
        for number, part in enumerate(PARTS)
        if (number != TEST or options.final_test)
        and (found := scores_of(predictions, np.flatnonzero(predictions.part == number), classes))
    }
    pool = np.flatnonzero(predictions.part == CROSS_VALIDATION)
    tables = {
        label: feature_table(
            result.features, predictions.actual, pool, target, "kappa", settings.min_messages
        )
        for target, label in enumerate(classes)
        if label != "no"
    }
    return {
        "classes": classes,
        "scores": scores,
        "curve": [point._asdict() for point in result.curve],
        "features": {label: [row._asdict() for row in rows[: options.top]] for label, rows in tables.items()},
        "likely_wrong": [
            {
                "id": ids[row],
                "label": classes[predictions.actual[row]],
                "predicted": classes[predictions.predicted[row]],
            }
            for row in predictions.likely_wrong(np.flatnonzero(predictions.part != TEST))[: options.top]
        ],
    }


def _as_text(report: dict[str, Any]) -> str:
    def table(heading: str, columns: list[str], rows: list[list[Any]]) -> str:
        cells = [[heading, *columns], *([_shown(cell) for cell in row] for row in rows)]
        first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
        return "\n".join(
            "  ".join([name.ljust(first), *map(str.rjust, rest, widths)]).rstrip() for name, *rest in cells
        )

    def figures(heading: str, names: list[str], entries: dict[Any, dict[str, Any]]) -> str:
        rows = [[key, *(entry[name] for name in names)] for key, entry in entries.items()]
        return table(heading, [name.replace("_", " ") for name in names], rows)

    def matrix(heading: str, counts: list[list[int]]) -> str:
        return table(heading, classes, [[label, *row] for label, row in zip(classes, counts, strict=True)])

    classes, overall = report["classes"], ["messages", "accuracy", "kappa", "average_precision", "auc"]
    validated = report["scores"]["cross_validation"]
    by_class = {each["label"]: each for each in validated["classes"]}
    blocks = [
        figures(report["settings"]["learner"], overall, report["scores"]),
        figures("label", ["messages", "precision", "recall", "f1"], by_class),
        matrix("actual \\ predicted", validated["confusion"]),
        figures("learnt from", ["kappa"], {point["messages"]: point for point in report["curve"]}),
    ]
    for label, rows in report["features"].items():
        names = ["frequency", "precision", "recall", "kappa", "weight"]
        blocks.append(figures(f"features for {label}", names, {row["name"]: row for row in rows}))
    blocks.append(
        table("likely wrong: id", ["label", "predicted"], [[*row.values()] for row in report["likely_wrong"]])
    )
    if rival := report.get("against"):
        low, high = rival["kappa_gain_interval"]
        blocks += [
            figures(rival["learner"], overall, rival["scores"]),
            matrix(f"{report['settings']['learner']} \\ {rival['learner']}", rival["matrix"]),
            f"Only the first is right on {rival['only_first_right']} messages, and only the second on "
            f"{rival['only_second_right']}: p = {rival['p_value']:.3g}.\n"
            f"The second gains {rival['kappa_gain']:+.3f} in kappa (95%: {low:+.3f} to {high:+.3f}).",
        ]
    return "\n\n".join(blocks)


def _shown(cell: object) -> str:
    return "-" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else " ".join(str(cell).split())
