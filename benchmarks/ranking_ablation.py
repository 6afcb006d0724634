"""Takes each part of the default ranker out in turn. It reads only the training files.

python -m benchmarks.ranking_ablation DATA_FOLDER

For each set it prints the mean average precision with no labels and in cross-validation, and the readings
of the replay. The row for the whole model has the figures, and the others have the change.
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.ranking import HAITI, NEWS, NO_ROWS, show, trial_of
from ranking import fitting, learning, signals
from ranking.evaluation import DEFAULT
from ranking.metrics import quality_of

FOLDS = 4
GOALS = np.linspace(0.72, 0.88, 9)  # The mean over these is steadier than the readings for 80% alone.


def figures_of(study):
    rows = np.arange(len(study.texts))
    fold, held_out = study.shuffled(rows) % FOLDS, {name: np.zeros(len(rows)) for name in study.truth}
    for held in (fold == number for number in range(FOLDS)):
        scorer = study.scorer(DEFAULT, shared_rows=rows[~held])
        for name, scores in held_out.items():
            scores[held] = scorer(name, rows[~held])[held]
    scorer, precisions, readings = study.scorer(DEFAULT), [], 0
    for name, truth in study.truth.items():
        orders = (study.order(DEFAULT, name, each, rows) for each in (scorer(name, NO_ROWS), held_out[name]))
        precisions.append([quality_of(truth[order]).average_precision for order in orders])
        found = np.cumsum(truth[study.replay(DEFAULT, name, scorer)])
        readings += np.searchsorted(found, GOALS * truth.sum()).mean() + 1
    return np.array([*np.mean(precisions, axis=0), readings])


def ablations():
    for name in signals.PRIOR_MEANS:
        others = {other: means for other, means in signals.PRIOR_MEANS.items() if other != name}
        yield name, patch.object(signals, "PRIOR_MEANS", others)
    yield "look-alikes", patch.object(fitting.KeywordStats, "look_alikes", np.zeros(1, np.float32))
    yield "accepted words", patch.dict(learning.PRIOR_STD, {"accepted words": 0})
    yield "other categories' labels", patch.object(fitting, "fit_shared_signal", return_value=None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    studies = [trial_of(folder, language, tuning=True).study for language in HAITI + NEWS]

    def measure():
        english, kreyol, *news = map(figures_of, studies)
        return np.array([english, kreyol, np.sum(news, axis=0) / [len(news), len(news), 1]])

    whole = measure()
    show("", ["English", "Kreyòl", "news"], ">22")
    show("whole", [f"{none:.3f} {some:.3f} {readings:7,.0f}" for none, some, readings in whole], ">22")
    for name, without in ablations():
        with without:
            changes = measure() - whole
        changes[:, 2] /= whole[:, 2]
        show(name, [f"{none:+.3f} {some:+.3f} {readings:+6.1%}" for none, some, readings in changes], ">22")


if __name__ == "__main__":
    main()
