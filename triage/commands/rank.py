"""Rank the messages in a file for each category.

Prints CSV: category, rank, id, score, keyword_match, text. The score is the model's probability, plus 1 for
a keyword match, so that sorting by it keeps the order.
"""

import argparse
import sys
from collections.abc import Iterator

from triage.commands._progress import track
from triage.commands._ranking import add_ranking_arguments, keywords_of, positive_number, truth_of

HEADER = ["category", "rank", "id", "score", "keyword_match", "text"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("messages", metavar="MESSAGES", help="a table with a `text` column")
    add_ranking_arguments(parser)
    parser.add_argument(
        "--method",
        choices=["default", "paper", "keywords"],
        default="default",
        help="`paper` is pooled multinomials as published; `keywords` uses no model",
    )
    parser.add_argument("--top", metavar="N", type=positive_number, help="only the first N of each category")


def run(options: argparse.Namespace) -> None:
    import numpy as np
    from scipy.special import expit

    from ingest.tables.kinds import Messages, read_messages
    from ingest.tables.writer import write_csv
    from lexicons.errors import InputError
    from lexicons.languages import language_codes
    from lexicons.stems import Stemmer
    from ranking.fitting import CategoryFitter, read_for_ranking
    from ranking.model import keyword_first

    languages, keywords = language_codes(options.language), keywords_of(options)
    messages = read_messages(options.messages)
    train = read_messages(options.train, labelled=True) if options.train else Messages([], [], [])
    truth = truth_of(train.categories, list(keywords))
    if not truth:
        raise InputError(f"{options.train}: no message has a category, and there are no keywords.")
    rows = np.arange(len(train)) + len(messages)
    # If the labels never name a category, nobody looked for it. That does not mean that it is absent.
    labels = {name: (rows, answers) for name, answers in truth.items() if answers.any()}
    corpus = read_for_ranking(messages.texts + train.texts, languages, keywords)
    fitter = CategoryFitter(corpus, Stemmer(languages), keywords, options.method, labels)

    def lines() -> Iterator[tuple[object, ...]]:
        for name in track(truth, "Ranking"):
            matches = fitter.matches(name)
            odds = fitter.fit(name, *labels.get(name, ((), ()))).score(corpus.bag, matches)
            order = keyword_first(odds[: len(messages)], matches[: len(messages)], options.top)
            scores = expit(odds[order].astype(float)) + matches[order]
            ranked = zip(order.tolist(), scores.tolist(), matches[order].astype(int).tolist(), strict=True)
            for rank, (row, score, matched) in enumerate(ranked, 1):
                yield name, rank, messages.ids[row], f"{score:.6f}", matched, messages.texts[row]

    write_csv(sys.stdout, HEADER, lines())
