"""The entry point: it runs one experiment on labelled messages."""

import numpy as np
from scipy import sparse

from lexicons.errors import InputError
from ranking.lab.examples import YES_OR_NO, Examples, classes_of
from ranking.lab.extraction import Extracted, extract
from ranking.lab.learners import Model, keyword_columns
from ranking.lab.results import CROSS_VALIDATION, CurvePoint, Features, Predictions, Result
from ranking.lab.scores import cross_table, feature_figures, kappa_of
from ranking.lab.settings import Settings
from ranking.lab.splits import draws_of, folds_of, groups_of, parts_of, wordings_of

CURVE_SHARES = (0.05, 0.1, 0.25, 0.5, 1.0)
MAX_KEPT_FEATURES = 20_000
MAX_KEPT_HITS = 1_000_000


def run_experiment(examples: Examples, settings: Settings) -> Result:
    """Cross-validate one part, and then learn from all of it to predict the other two."""
    classes, actual = numbered_labels(examples, settings)
    wordings = wordings_of(examples.texts)
    groups = groups_of(examples, wordings)
    draws = draws_of(wordings, groups, settings.seed)
    parts = parts_of(groups, draws, settings)
    pool, aside = np.flatnonzero(parts == CROSS_VALIDATION), np.flatnonzero(parts != CROSS_VALIDATION)
    folds = folds_of(groups[pool], actual[pool], draws, settings.folds)

    extracted = extract(examples, settings)
    listed = keyword_columns(extracted.names, settings)
    final = fit_model(extracted, actual, pool, settings)
    scores = np.zeros((len(actual), len(classes)))
    scores[aside] = final.scores(aside)

    curve = []
    shuffled = np.random.default_rng(settings.seed).permutation(len(pool))
    for share in CURVE_SHARES:  # The last share, 1.0, gives the cross-validated scores that are kept.
        sizes = []
        for fold in range(settings.folds):
            others, held = pool[shuffled[folds[shuffled] != fold]], pool[folds == fold]
            sizes.append(max(1, round(share * len(others))))
            model = Model(extracted, actual, np.sort(others[: sizes[-1]]), listed, settings)
            scores[held] = model.scores(held)
        table = cross_table(actual[pool], scores[pool].argmax(axis=1), len(classes))
        curve.append(CurvePoint(round(np.mean(sizes)), float(kappa_of(table))))

    margins = np.diff(np.sort(scores)[:, -2:]).ravel().astype(np.float32)
    predictions = Predictions(parts, groups, actual, scores.argmax(axis=1).astype(np.int8), margins)
    return Result(classes, predictions, _top_features(extracted, final.weights(), actual, pool), curve)


def numbered_labels(examples: Examples, settings: Settings) -> tuple[list[str], np.ndarray]:
    """The classes, and each message's class as a number. It refuses what no model can be built from."""
    settings.check()
    classes = classes_of(examples.labels)
    if settings.keywords and (settings.learner != "pooled" or tuple(classes) != YES_OR_NO):
        raise InputError(
            "Keywords are for pooled multinomials, with yes-or-no labels or one label to look for."
        )
    return classes, np.array([classes.index(label) for label in examples.labels], np.int8)


def fit_model(extracted: Extracted, actual: np.ndarray, rows: np.ndarray, settings: Settings) -> Model:
    model = Model(extracted, actual, rows, keyword_columns(extracted.names, settings), settings)
    if not len(model.columns) + len(extracted.measure_names):
        raise InputError(f"No feature occurs in {settings.min_messages} or more of the training messages.")
    return model


def _top_features(
    extracted: Extracted, weights: np.ndarray, actual: np.ndarray, pool: np.ndarray
) -> Features:
    """The features that the model used. If there are too many, keep the best by weight or by kappa."""
    medians = np.ma.filled(np.ma.median(np.ma.masked_invalid(extracted.measures[pool]), axis=0), np.inf)
    hits = sparse.hstack(
        [extracted.counted.astype(bool), sparse.csr_matrix(extracted.measures > medians)], "csr"
    )
    used = np.flatnonzero(~np.isnan(weights).all(axis=0))
    hits = hits[:, used].tocsc()
    trained = hits[pool]
    kappas = [feature_figures(trained, actual[pool] == label)["kappa"] for label in range(len(weights))]
    merits = np.vstack([np.abs(np.nan_to_num(weights[:, used])), kappas])
    best = np.argsort((-merits).argsort(axis=1).argsort(axis=1).min(axis=0), kind="stable")[
        :MAX_KEPT_FEATURES
    ]
    best = best[hits.getnnz(axis=0)[best].cumsum() <= MAX_KEPT_HITS]
    names = extracted.names + extracted.measure_names
    return Features(
        [names[at] for at in used[best]], hits[:, best], weights[:, used[best]].astype(np.float32)
    )
