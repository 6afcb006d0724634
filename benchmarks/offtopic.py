"""Off-topic detection beside the published methods: fitted on the training file, reported on the others.

python -m benchmarks.offtopic DATA [--encoder FOLDER] [--report ours published speed] [--cache FILE.npz]
"""

import argparse
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.offtopic_published import published_features
from ranking.encoder import Encoder, Remembering
from ranking.offtopic.detector import THRESHOLD, appraise
from ranking.offtopic.evidence import TextSpace
from triage.commands.offtopic import read_pairs

FILES = ("answers_train", "answers_dev", "polls_dev")
CLASSIFIERS = {
    "Logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)),
    "Naive Bayes": GaussianNB,
    "Tree": lambda: DecisionTreeClassifier(min_samples_leaf=20, random_state=0),
    "Forest": lambda: RandomForestClassifier(50, min_samples_leaf=10, random_state=0),
    "SVM": lambda: make_pipeline(StandardScaler(), SVC()),
}


@contextmanager
def remembering(encoder, path):
    """The encoder, with its vectors kept in a file between runs if one is named."""
    memory = encoder and Remembering(encoder, limit=np.inf)
    if memory and path and path.exists():
        with np.load(path) as saved:
            memory.vectors = dict(zip(saved["texts"].tolist(), saved["vectors"], strict=True))
    yield memory
    if memory and path:
        np.savez_compressed(path, texts=list(memory.vectors), vectors=list(memory.vectors.values()))


def print_row(*cells):
    print(
        "|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in cells), "|", flush=True
    )


def print_header(*cells):
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def report_ours(labels, appraisals):
    print_header("Ours", "Answers: accuracy", "AUC", "Polls: accuracy", "AUC")

    def report(name, all_scores):
        figures = []
        for scores, truth in zip(all_scores, labels[1:], strict=True):
            figures += [((scores > THRESHOLD) == truth).mean(), roc_auc_score(truth, scores)]
        print_row(name, *figures)

    calibration = appraisals[0].fit(labels[0])
    report("default", [appraisal.scores() for appraisal in appraisals[1:]])
    report("with --train", [appraisal.scores(calibration) for appraisal in appraisals[1:]])


def report_published(pairs, labels, appraisals, encoder):
    features = [
        published_features(TextSpace(prompts + replies, ["en"], encoder), prompts, replies)
        | {"ours": appraisal.odds[:, None]}
        for (prompts, replies), appraisal in zip(pairs, appraisals, strict=True)
    ]
    print_header("Accuracy on answers / AUC on polls", *CLASSIFIERS)
    for method in features[0]:
        train, answers, polls = (by_method[method] for by_method in features)
        cells = []
        for make in CLASSIFIERS.values():
            model = make().fit(train, labels[0])
            has_margin = hasattr(model, "decision_function")
            scores = model.decision_function(polls) if has_margin else model.predict_proba(polls)[:, 1]
            cells.append(f"{model.score(answers, labels[1]):.3f} / {roc_auc_score(labels[2], scores):.3f}")
        print_row(method, *cells)


def report_speed(pairs, folder):
    print_header("Replies a second, nothing cached", *FILES[1:])
    for threads in (1, 2) if folder else (1,):
        encoder, speeds = folder and Encoder(folder, threads), []
        for prompts, replies in pairs[1:]:
            started = time.perf_counter()
            appraise(prompts, replies, encoder=encoder).scores()
            speeds.append(f"{len(replies) / (time.perf_counter() - started):,.0f}")
        print_row(f"Threads: {threads}", *speeds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds offtopic/")
    parser.add_argument("--encoder", type=Path, help="a folder made by fetch_encoder")
    parser.add_argument("--cache", type=Path, help="an .npz file in which to keep this encoder's vectors")
    parser.add_argument(
        "--report", nargs="+", choices=("ours", "published", "speed"), default=["ours", "speed"]
    )
    options = parser.parse_args()

    tables = [read_pairs(options.data / "offtopic" / f"{name}.csv", "off_topic") for name in FILES]
    pairs = [(table.column("prompt"), table.column("reply")) for table in tables]
    labels = [np.array(table.flags("off_topic")) for table in tables]
    encoder = options.encoder and Encoder(options.encoder)
    if options.report != ["speed"]:
        with remembering(encoder, options.cache) as memory:
            appraisals = [appraise(*pair, encoder=memory) for pair in pairs]
            report_ours(labels, appraisals)
            if "published" in options.report:
                report_published(pairs, labels, appraisals, memory)
    if "speed" in options.report:
        report_speed(pairs, options.encoder)


if __name__ == "__main__":
    main()
