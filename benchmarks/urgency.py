"""Urgency: quality on unseen crises and on real SMS, and scoring speed.

python -m benchmarks.urgency DATA_FOLDER [--cross-validate]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from ingest.tables.reader import read_table
from lexicons.normaliser import read_corpus
from lexicons.urgency_cues import cue_words
from ranking.urgency.capacity import DEFAULT_CAPACITY, threshold_for
from ranking.urgency.fitting import Examples, fit_urgency, held_out_scores
from ranking.urgency.model import UrgencyModel
from ranking.urgency.paper import LikelihoodRatio
from ranking.urgency.roc import Roc
from ranking.urgency.signs import Evidence

METHODS = {
    "day one": lambda examples: UrgencyModel(),
    "paper": LikelihoodRatio,
    "default": lambda examples: fit_urgency(examples, ["en"]),
}


def read(texts):
    """As the `urgency` command reads a file by default."""
    return Evidence.of(texts, read_corpus(texts, ["en"], cue_words(["en"])))


def tweets(path):
    table = read_table(path, required=("text", "urgent", "event"))
    texts = table.column("text")
    return texts, Examples.of(read(texts), table.flags("urgent"), events=table.column("event"))


def report(name, scores, urgent):
    curve = Roc(scores, urgent)
    print(f"  {name:22} AUC {curve.area:.3f}   equal error rate {curve.equal_error_rate:.3f}")


def report_default(evidence, urgent):
    """What the default threshold flags on day one, on lines of three sizes."""
    scores = np.where(evidence.always_urgent(), 1, UrgencyModel().score(evidence))
    for daily in (500, 2000, 10_000):
        threshold = threshold_for(scores, DEFAULT_CAPACITY / daily)
        flagged = scores >= threshold
        print(
            f"  default at {daily:6,} a day: threshold {threshold:.2f}, flags {flagged.mean():.1%}"
            f" ({flagged.mean() * daily:.0f} a day), finds {flagged[urgent].sum()} of {urgent.sum()}"
        )


def messages_a_second(score, texts, batch):
    start = time.process_time()
    for first in range(0, len(texts), batch):
        score(texts[first : first + batch])
    return len(texts) / (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cross-validate", action="store_true", help="on train.csv alone, for tuning")
    options = parser.parse_args()
    train_texts, train = tweets(options.data / "urgency/train.csv")
    if options.cross_validate:
        for name, fit in METHODS.items():
            report(name, held_out_scores(train, fit), train.urgent)
        return

    models = {name: fit(train) for name, fit in METHODS.items()}
    stock = make_pipeline(TfidfVectorizer(), LogisticRegression(max_iter=300)).fit(train_texts, train.urgent)

    def compare(title, texts, evidence, urgent):
        print(title)
        for name, model in models.items():
            report(name, model.score(evidence), urgent)
        report("scikit-learn TF-IDF", stock.decision_function(texts), urgent)
        report_default(evidence, urgent)

    texts, dev = tweets(options.data / "urgency/dev.csv")
    compare("Crisis tweets, unseen events", texts, dev.evidence, dev.urgent)
    for language in ("ht", "en"):
        table = read_table(options.data / f"haiti/{language}_dev.csv", required=("text", "categories"))
        texts = table.column("text")
        # These SMS have no urgency labels. The two categories in which lives are at stake stand in.
        grave = np.array(
            [bool({"rescue", "medical"} & set(names.split(";"))) for names in table.column("categories")]
        )
        compare(f"Haiti SMS ({language}), rescue or medical against the rest", texts, read(texts), grave)

    print("SMS a second of processor time, from text, without spelling correction")
    for batch, sample in ((1, texts[:500]), (1000, texts * 5)):
        ours = messages_a_second(lambda some: models["default"].score(Evidence.of(some)), sample, batch)
        theirs = messages_a_second(stock.decision_function, sample, batch)
        print(f"  batches of {batch:<5} ours {ours:8,.0f}   scikit-learn TF-IDF {theirs:8,.0f}")


if __name__ == "__main__":
    main()
