"""Compares our ranking with the rivals that a user would pick.

python -m benchmarks.ranking_rivals DATA_FOLDER [--encoder FOLDER]

It needs `pip install asreview`, which the product does not. FOLDER is the `encoder` folder that
`fetch_encoder` leaves in a data folder. That rival is tried in English only.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from benchmarks.ranking import HAITI, NEWS, NO_ROWS, show, trial_of
from ranking.encoder import Encoder
from ranking.evaluation import DEFAULT, FIRST_BATCH
from ranking.metrics import GOAL, quality_of, read_to_goal


def words_and_ngrams(texts):
    vectorisers = (
        TfidfVectorizer(sublinear_tf=True),
        TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 5), min_df=2),
    )
    return sparse.hstack([each.fit_transform(texts) for each in vectorisers], format="csr")


def keywords_first(trial, features, models):
    """The mean average precision of the best of these models. The rival is given our keyword matches."""

    def precision(model, name, truth):
        scores = model.fit(features[trial.train], truth[trial.train]).decision_function(features)
        return quality_of(truth[trial.study.order(DEFAULT, name, scores, trial.test)]).average_precision

    return max(np.mean([precision(model, *each) for each in trial.study.truth.items()]) for model in models)


def asreview_readings(study):
    """ASReview's default model, with our batches. The first batch has keyword matches first."""
    import pandas as pd
    from asreview import ActiveLearningCycle
    from asreview.models.models import get_ai_config

    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    features = cycle.transform(pd.DataFrame({"title": "", "abstract": study.texts}))
    total = 0
    for name, truth in study.truth.items():
        order, done = study.order(DEFAULT, name, np.zeros(len(truth)), np.arange(len(truth))), FIRST_BATCH
        while truth[order[:done]].sum() < GOAL * truth.sum():
            read, rest = order[:done], order[done:].copy()
            if 0 < truth[read].sum() < done:  # It cannot learn before it has seen both answers.
                order[done:] = rest[cycle.fit(features[read], truth[read].astype(int)).rank(features[rest])]
            else:
                order[done:] = study.shuffled(rest)
            done += max(FIRST_BATCH, done // 4)
        total += read_to_goal(truth[order])
    return total


def our_readings(study):
    scorer = study.scorer(DEFAULT)
    return sum(
        read_to_goal(truth[study.replay(DEFAULT, name, scorer)]) for name, truth in study.truth.items()
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    show("", ["no labels", "all labels", "SVM", "encoder", "replay", "ASReview"], ">10")
    results = {}
    for language in HAITI + NEWS:
        trial = trial_of(options.folder, language, options.tuning)
        texts, on_vectors = trial.study.texts, np.nan
        svm = keywords_first(trial, words_and_ngrams(texts), [LinearSVC(C=c) for c in (0.03, 0.1, 0.3, 1)])
        if options.encoder and language == "en":
            models = [LogisticRegression(C=c, max_iter=1000) for c in (1, 3, 10)]
            on_vectors = keywords_first(trial, Encoder(options.encoder, threads=2).embed(texts), models)
        ours = [trial.precision(DEFAULT, rows) for rows in (NO_ROWS, trial.train)]
        readings = our_readings(trial.study), asreview_readings(trial.study)
        results[language] = [*ours, svm, on_vectors, *readings]
        show_row(language, results[language])
    news = np.array([results[language] for language in NEWS])
    show_row("news: means, and total readings", [*news[:, :4].mean(axis=0), *news[:, 4:].sum(axis=0)])


def show_row(label, figures):
    show(label, [*(f"{each:.3f}" for each in figures[:4]), *(f"{each:,.0f}" for each in figures[4:])], ">10")


if __name__ == "__main__":
    main()
