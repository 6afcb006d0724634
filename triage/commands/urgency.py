"""Score how urgent each message in a file is.

Prints CSV: id, score, urgent. Without --train, cue words and surface signs decide.
"""

import argparse
import sys
from typing import TYPE_CHECKING

from lexicons.errors import InputError

if TYPE_CHECKING:
    from lexicons.corpus import Corpus
    from ranking.urgency.fitting import Examples, Scorer

SMALLEST_BLOCK = 5_000  # Fewer messages are not worth another process.
BLOCK = 20_000  # Messages scored at once, which bounds the working arrays.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("messages", metavar="MESSAGES", help="a table with a `text` column")
    parser.add_argument(
        "--train", metavar="LABELLED", help="a table with `text`, `urgent` and perhaps `event`"
    )
    parser.add_argument("--language", default="en", help="ISO 639 codes for spelling and stems, as in en,ht")
    parser.add_argument(
        "--method",
        choices=["default", "paper"],
        default="default",
        help="`paper` is naive Bayes; it needs --train",
    )
    cut = parser.add_mutually_exclusive_group()
    cut.add_argument(
        "--policy",
        choices=["few-misses", "equal-error", "few-false-alarms"],
        help="how the labels in --train set the threshold (default: equal-error)",
    )
    cut.add_argument("--threshold", type=float, help="the lowest score that is urgent")


def run(options: argparse.Namespace) -> None:
    import numpy as np

    from ingest.tables.kinds import read_messages
    from ingest.tables.writer import write_csv
    from lexicons.cores import map_on_cores, parts_for_cores
    from lexicons.languages import language_codes
    from ranking.urgency.capacity import threshold_for
    from ranking.urgency.model import UrgencyModel
    from ranking.urgency.signs import Evidence

    if not options.train and (options.policy or options.method == "paper"):
        raise InputError("--policy and --method paper learn from labels, so they need --train.")
    lowest, highest = (0, 1) if options.method == "default" else (-sys.float_info.max, sys.float_info.max)
    if options.threshold is not None and not lowest <= options.threshold <= highest:
        raise InputError("--threshold must be a number; with the default method, from 0 to 1.")
    languages = language_codes(options.language)
    messages = read_messages(options.messages)
    model, threshold = _train(options, languages) if options.train else (UrgencyModel(), None)
    threshold = threshold if options.threshold is None else options.threshold
    corpus = _read(messages.texts, languages)

    def judged(block: slice) -> tuple[np.ndarray, np.ndarray]:
        evidence = Evidence.of(messages.texts[block], corpus.take(block))
        return model.score(evidence), evidence.always_urgent()

    scores, is_grave = np.zeros(len(corpus)), np.zeros(len(corpus), dtype=bool)
    blocks = parts_for_cores(len(corpus), SMALLEST_BLOCK, BLOCK)
    with map_on_cores(judged, blocks) as results:
        for block, result in zip(blocks, results, strict=True):
            scores[block], is_grave[block] = result
    if threshold is None:
        threshold = threshold_for(np.where(is_grave, 1, scores))
    urgent = (scores >= threshold) | is_grave
    rows = zip(messages.ids, map("{:.6f}".format, scores.tolist()), urgent.astype(int).tolist(), strict=True)
    write_csv(sys.stdout, ["id", "score", "urgent"], rows)


def _read(texts: list[str], languages: tuple[str, ...]) -> "Corpus":
    from lexicons.cores import loading_for_good
    from lexicons.normaliser import read_corpus
    from lexicons.urgency_cues import cue_words

    with loading_for_good():
        return read_corpus(texts, languages, cue_words(languages))


def _train(options: argparse.Namespace, languages: tuple[str, ...]) -> tuple["Scorer", float | None]:
    from ingest.tables.reader import read_table
    from ranking.urgency.fitting import Examples, fit_urgency, held_out_scores
    from ranking.urgency.paper import LikelihoodRatio
    from ranking.urgency.roc import FEWEST_OF_EACH, Roc, enough_examples
    from ranking.urgency.signs import Evidence

    def fit(examples: "Examples") -> "Scorer":
        return LikelihoodRatio(examples) if options.method == "paper" else fit_urgency(examples, languages)

    table = read_table(options.train, required=("text", "urgent"), optional=("event",))
    urgent = table.flags("urgent")
    if all(urgent) or not any(urgent):
        raise InputError(f"{table.name}: it needs both urgent messages and others to learn from.")
    events = table.column("event") if "event" in table.columns else ()
    texts = table.column("text")
    examples = Examples.of(Evidence.of(texts, _read(texts, languages)), urgent, events=events)
    threshold = 0.0 if options.method == "paper" else None
    if options.threshold is None and enough_examples(examples.urgent):
        threshold = (
            Roc(held_out_scores(examples, fit), examples.urgent)
            .point(options.policy or "equal-error")
            .threshold
        )
    elif options.policy:
        raise InputError(f"{table.name}: --policy needs {FEWEST_OF_EACH} urgent messages and as many others.")
    return fit(examples), threshold
