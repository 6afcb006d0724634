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
    from ingest.tables.kinds import Messages, read_messages
    from ingest.tables.writer import write_csv
    from lexicons.cores import in_background, loading_for_good, map_on_cores
    from lexicons.errors import InputError
    from lexicons.languages import language_codes

    languages = language_codes(options.language)
    with loading_for_good():
        # Importing SciPy takes about as long as reading a large file.
        with in_background(lambda: read_messages(options.messages)) as wait_for_messages:
            keywords = keywords_of(options)
            import numpy as np
            from scipy.special import expit

            from lexicons.stems import Stemmer
            from ranking.fitting import CategoryFitter, read_for_ranking
            from ranking.model import keyword_first

            messages = wait_for_messages()
        train = read_messages(options.train, labelled=True) if options.train else Messages([], [], [])
        truth = truth_of(train.categories, list(keywords))
        if not truth:
            raise InputError(f"{options.train}: no message has a category, and there are no keywords.")
        corpus = read_for_ranking(messages.texts + train.texts, languages, keywords)
    rows = np.arange(len(train)) + len(messages)
    # If the labels never name a category, nobody looked for it. That does not mean that it is absent.
    labels = {name: (rows, answers) for name, answers in truth.items() if answers.any()}
    fitter = CategoryFitter(corpus, Stemmer(languages), keywords, options.method, labels)
    fitter.prepare()
    bag = corpus.bag

    def best_of(name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        matches = fitter.matches(name)
        odds = fitter.fit(name, *labels.get(name, ((), ()))).score(bag, matches)
        order = keyword_first(odds[: len(messages)], matches[: len(messages)], options.top)
        return order, expit(odds[order].astype(float)) + matches[order], matches[order].astype(int)

    def lines(rankings: Iterator[tuple[np.ndarray, ...]]) -> Iterator[tuple[object, ...]]:
        for name, ranking in zip(track(truth, "Ranking"), rankings, strict=True):
            ranked = zip(*(column.tolist() for column in ranking), strict=True)
            for rank, (row, score, matched) in enumerate(ranked, 1):
                yield name, rank, messages.ids[row], f"{score:.6f}", matched, messages.texts[row]

    with map_on_cores(best_of, list(truth)) as rankings:
        write_csv(sys.stdout, HEADER, lines(rankings))
