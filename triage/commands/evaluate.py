"""Measure each ranking method on labelled messages.

Prints average precision (AP), AUC, precision at 20 and the share of messages read to find 80%, by category
and method, and then with one part of a method taken out at a time.
"""

import argparse
import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lexicons.cores import map_on_cores
from lexicons.errors import InputError
from triage.commands._progress import track
from triage.commands._ranking import add_ranking_arguments, keywords_of, truth_of

if TYPE_CHECKING:
    from ranking.evaluation import Study
    from ranking.metrics import Quality
    from ranking.replay import Effort

FIGURES = f"{'AP':>7}{'AUC':>7}{'P@20':>7}{'read to 80%':>13}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "labelled", metavar="LABELLED", help="a table with `text` and `categories` to test on"
    )
    add_ranking_arguments(parser)
    parser.add_argument(
        "--replay",
        action="store_true",
        help="also replay each category's queue and the shared queue, from no labels, on both files",
    )
    parser.add_argument(
        "--svg", metavar="FILE", type=Path, help="save the replay's recall curves as a picture"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(options: argparse.Namespace) -> None:
    import numpy as np

    from ingest.tables.kinds import Messages, read_messages
    from lexicons.languages import language_codes
    from ranking.evaluation import ABLATIONS, RIVALS, Study
    from ranking.metrics import mean_quality
    from triage.commands._curves import as_svg, as_text

    languages, keywords = language_codes(options.language), keywords_of(options)
    test = read_messages(options.labelled, labelled=True)
    train = read_messages(options.train, labelled=True) if options.train else Messages([], [], [])
    truth = truth_of(train.categories + test.categories, list(keywords))
    train_rows, test_rows = np.split(np.arange(len(train) + len(test)), [len(train)])
    testable = {
        name: answers
        for name, answers in truth.items()
        if answers[test_rows].any() and (name in keywords or answers[train_rows].any())
    }
    if not testable:
        raise InputError(f"{options.labelled}: no message has a category with keywords or training labels.")
    study = Study(train.texts + test.texts, truth, keywords, languages)
    variants = [variant for variant in (*RIVALS, *ABLATIONS) if len(train) or not variant.needs_labels]
    for spelling in (True, False):
        study.shared_fitter(spelling).prepare()
    with map_on_cores(lambda each: study.test(each, train_rows, test_rows, testable), variants) as tested:
        results = dict(zip(track([each.name for each in variants], "Testing"), tested, strict=True))
    means = {name: mean_quality(list(by_category.values())) for name, by_category in results.items()}
    efforts, curves = _replay(study, list(testable)) if options.replay or options.svg else ({}, {})
    shared = _replay_shared_queue(study, list(testable)) if options.replay else {}
    if options.svg:
        options.svg.write_text(as_svg(curves), encoding="utf-8")

    left_out = [name for name in truth if name not in testable]
    if options.json:
        methods = {
            method: {"mean": means[method]._asdict(), "categories": {n: q._asdict() for n, q in each.items()}}
            for method, each in results.items()
        }
        replays = {"replay": efforts, "shared_queue": {name: each._asdict() for name, each in shared.items()}}
        print(json.dumps({"methods": methods, **replays, "left_out": left_out}, indent=2))
        return
    print(f"Tested on {len(test):,} messages, after learning from {len(train):,}.")
    if not len(train):
        print("Methods that need labels are left out; give --train to see them.")
    if left_out:
        print(f"Left out, with no test message or nothing to learn from: {', '.join(left_out)}.")
    rivals = [variant.name for variant in variants if variant in RIVALS]
    rows = [(name, method, results[method][name]) for name in testable for method in rivals]
    _print_table(rows + [("mean", method, means[method]) for method in rivals])
    _print_table([("mean", method, means[method]) for method in sorted(means) if method not in rivals])
    if efforts:
        _print_efforts(efforts, len(study.texts))
        print(f"\n{as_text(curves)}")
    if shared:
        _print_shared_queue(shared, len(study.texts))


def _replay(study: "Study", names: list[str]) -> tuple[dict[str, dict[str, int]], dict[str, list[float]]]:
    """For each method: the messages read in each category, and the recall after each hundredth of them."""
    import numpy as np

    from ranking.evaluation import DEFAULT, KEYWORDS, PAPER
    from ranking.metrics import read_to_goal, recall_curve

    efforts, curves = {}, {}
    for variant in (KEYWORDS, PAPER, DEFAULT):
        replay = partial(study.replay, variant, scorer=study.scorer(variant))
        with map_on_cores(replay, names) as orders:
            steps = zip(track(names, f"Replaying {variant.name}"), orders, strict=True)
            found = {name: study.truth[name][order] for name, order in steps}
        efforts[variant.name] = {name: read_to_goal(answers) for name, answers in found.items()}
        curves[variant.name] = np.mean([recall_curve(answers) for answers in found.values()], axis=0).tolist()
    return efforts, curves


def _replay_shared_queue(study: "Study", names: list[str]) -> dict[str, "Effort"]:
    from ranking.replay import replay_shared_queue

    methods = track(["keywords first", "default"], "Replaying the shared queue")
    return {method: replay_shared_queue(study, names, learns=method == "default") for method in methods}


def _print_shared_queue(efforts: dict[str, "Effort"], messages: int) -> None:
    from ranking.replay import TYPING_KEYS

    print(f"\nShared queue: each of {messages:,} messages is read at most once, for all categories\n")
    print(f"{'':40}", *(f"{method:>15}" for method in efforts))
    for label, field, form in (
        ("readings to find 80% of every category", "readings_for_every_category", "15,"),
        ("readings to a mean recall of 80%", "readings_for_mean_recall", "15,"),
        ("keystrokes for each message", "keystrokes_per_message", "15.2f"),
    ):
        print(f"{label:40}", *(format(getattr(each, field), form) for each in efforts.values()))
    print(f"\nKeystrokes: Enter, 1 for each tick to change, and {TYPING_KEYS} for a code that is not listed.")


def _print_table(rows: list[tuple[str, str, "Quality"]]) -> None:
    first, second = (max(8, *(len(str(row[column])) for row in rows)) + 2 for column in (0, 1))
    print(f"\n{'category':{first}}{'method':{second}}{FIGURES}")
    for category, method, (precision, auc, head, effort) in rows:
        print(f"{category:{first}}{method:{second}}{precision:7.3f}{auc:7.3f}{head:7.3f}{effort:13.1%}")


def _print_efforts(efforts: dict[str, dict[str, int]], messages: int) -> None:
    names = list(efforts["default"])
    width = max(8, *map(len, names))
    print(f"\nReplay: messages read, of {messages:,}, to find 80% of a category\n")
    print(f"{'category':{width}}", *(f"{method:>9}" for method in efforts))
    for name in names:
        print(f"{name:{width}}", *(f"{each[name]:9,}" for each in efforts.values()))
    print(f"{'total':{width}}", *(f"{sum(each.values()):9,}" for each in efforts.values()))
