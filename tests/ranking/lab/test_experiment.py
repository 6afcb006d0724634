import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from scipy.stats import binomtest
from sklearn import metrics

from lexicons.errors import InputError
from ranking.lab import experiment
from ranking.lab.comparison import difference
from ranking.lab.examples import Examples
from ranking.lab.experiment import run_experiment
from ranking.lab.extraction import extract
from ranking.lab.learners import Model
from ranking.lab.prediction import predict
from ranking.lab.results import CROSS_VALIDATION, Features, Predictions
from ranking.lab.scores import feature_table, scores_of
from ranking.lab.settings import LEARNERS, Settings
from ranking.lab.splits import draws_of, folds_of, groups_of, parts_of, wordings_of

QUICK = Settings(folds=3)


def messages(labels=("no", "yes"), count=150):
    """Each label has a word of its own, among noise."""
    dice = random.Random(0)
    chosen = [labels[at % len(labels)] for at in range(count)]
    noise = [" ".join(f"w{dice.randrange(30)}" for _ in range(4)) for _ in chosen]
    return Examples([f"{label}ish {words}" for label, words in zip(chosen, noise, strict=True)], chosen)


def pool_of(result):
    return np.flatnonzero(result.predictions.part == CROSS_VALIDATION)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("labels", [("no", "yes"), ("food", "shelter", "water")])
def test_each_learner_finds_the_telling_word(learner, labels):
    result = run_experiment(
        messages(labels), replace(QUICK, learner=learner, extractors=["unigrams", "length"])
    )
    assert scores_of(result.predictions, np.arange(150), result.classes).kappa > 0.9
    assert result.curve[0].messages < result.curve[-1].messages
    for target, label in enumerate(labels):
        table = feature_table(
            result.features, result.predictions.actual, pool_of(result), target, "weight", 2
        )
        assert table[0].text.endswith("ish") if learner == "tree" else table[0].text == f"{label}ish"


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("labels", [("no", "yes"), ("food", "shelter", "water")])
def test_each_learner_labels_new_messages_whatever_comes_with_them(learner, labels):
    examples = replace(
        messages(labels), columns={"age": list("78878") * 30, "camp": ["a", "a", "1", "1", ""] * 30}
    )
    chosen = Settings(learner=learner, columns=["age", "camp"])
    texts = [f"{label}ish unheard" for label in labels]
    usual = {"age": ["8"] * len(texts), "camp": ["1"] * len(texts)}
    alone = predict(examples, Examples(texts, columns=usual), chosen)
    assert tuple(each.label for each in alone) == labels
    assert [each.score > 0.5 for each in alone] == [label != "no" for label in labels]
    odd = {name: [*cells, "not known"] for name, cells in usual.items()}
    assert predict(examples, Examples([*texts, ""], columns=odd), chosen)[:-1] == alone


def test_choosing_the_best_features_inside_each_fold_finds_nothing_in_noise():
    dice = random.Random(1)
    texts = [" ".join(f"w{dice.randrange(1500)}" for _ in range(60)) for _ in range(200)]
    examples = Examples(texts, ["yes", "no"] * 100)
    result = run_experiment(examples, replace(QUICK, best_features=40, learner="naive_bayes"))
    assert abs(result.curve[-1].kappa) < 0.2


def test_a_model_takes_neither_words_nor_scales_from_other_rows():
    examples = Examples(["a", "a", "b", "b"], ["no", "yes"] * 2, columns={"age": ["1", "2", "3", "900"]})
    options = Settings(columns=["age"])
    found = extract(examples, options)
    model = Model(found, np.array([0, 1, 0, 1]), np.array([0, 1]), np.zeros(2, bool), options)
    assert [found.names[column] for column in model.columns] == ["unigrams:a"]
    np.testing.assert_equal(*model.scores(np.array([2, 3])))


def test_the_final_test_changes_nothing_that_is_learnt():
    examples = messages()
    before = run_experiment(examples, QUICK)
    is_aside = before.predictions.part != CROSS_VALIDATION
    labels = np.where(is_aside, "yes", examples.labels).tolist()
    after = run_experiment(replace(examples, labels=labels), QUICK)
    assert is_aside.any()
    np.testing.assert_equal(before.predictions.margin, after.predictions.margin)


def test_keywords_teach_pooled_multinomials_a_word_that_no_label_does():
    options = replace(QUICK, learner="pooled", keywords=["yesi*"], min_messages=1000, extractors=["unigrams"])
    assert run_experiment(messages(), options).features.names == ["unigrams:yesish"]


def test_the_same_seed_gives_the_same_result_and_it_survives_saving():
    first, second, other = (run_experiment(messages(), replace(QUICK, seed=seed)) for seed in (1, 1, 2))
    np.testing.assert_equal(
        vars(Predictions.from_bytes(first.predictions.to_bytes())), vars(second.predictions)
    )
    assert (first.predictions.part != other.predictions.part).any()
    loaded = Features.from_bytes(first.features.to_bytes())
    assert loaded.names == second.features.names
    assert not (loaded.hits != second.features.hits).nnz


def test_of_too_many_features_the_telling_ones_are_kept(monkeypatch):
    monkeypatch.setattr(experiment, "MAX_KEPT_FEATURES", 2)
    assert set(run_experiment(messages(), QUICK).features.names) == {"unigrams:yesish", "unigrams:noish"}


def test_a_flipped_label_is_the_likeliest_wrong():
    examples = messages()
    examples.labels[10] = "yes"
    assert run_experiment(examples, QUICK).predictions.likely_wrong(np.arange(150))[0] == 10


@pytest.mark.parametrize(
    ("examples", "complaint"),
    [
        (messages(count=5), "needs from 20"),
        (messages(["yes"]), "same label"),
        (messages([str(number) for number in range(21)]), "more than 20"),
        (replace(messages(), senders=["one"] * 150), "1 groups for 3 folds"),
        (Examples([f"w{number}" for number in range(30)], ["no", "yes"] * 15), "No feature occurs"),
    ],
)
def test_data_that_cannot_work_says_why(examples, complaint):
    with pytest.raises(InputError, match=complaint):
        run_experiment(examples, QUICK)


def deal(examples):
    wordings = wordings_of(examples.texts)
    groups = groups_of(examples, wordings)
    draws = draws_of(wordings, groups, 1)
    actual = np.array([label == "yes" for label in examples.labels], int)
    return parts_of(groups, draws, QUICK), folds_of(groups, actual, draws, 3)


@settings(max_examples=40)
@given(
    strategies.lists(strategies.tuples(strategies.integers(0, 30), strategies.integers(0, 30)), max_size=40)
)
def test_repeats_and_one_senders_messages_share_a_part_and_a_fold(pairs):
    texts = [f"Text {text}" + "!" * at for at, (text, _) in enumerate(pairs)] + ["a", "b", "c"]
    senders = [str(sender) for _, sender in pairs] + [""] * 3
    places = list(zip(*deal(Examples(texts, ["no"] * len(texts), senders)), strict=True))
    for side in (0, 1):
        seen = {}
        assert all(
            seen.setdefault(pair[side], place) == place for pair, place in zip(pairs, places, strict=False)
        )


def test_a_rare_label_is_spread_over_the_folds_and_parts_hold_as_labels_are_added():
    examples = messages(["yes", *["no"] * 24])
    parts, folds = deal(examples)
    assert np.bincount(folds[::25]).tolist() == [2, 2, 2]
    assert np.bincount(folds).tolist() == [50, 50, 50]
    np.testing.assert_equal(deal(messages(["yes", *["no"] * 24], 200))[0][:150], parts)


def guesses(actual, predicted, groups=None):
    size = len(actual)
    margin = np.random.default_rng(1).random(size)
    groups = np.arange(size) if groups is None else groups
    return Predictions(np.zeros(size), groups, np.array(actual), np.array(predicted), margin)


def test_scores_agree_with_scikit_learn():
    actual, predicted = np.random.default_rng(0).integers(2, size=(2, 200))
    said = guesses(actual, predicted)
    scores, odds = scores_of(said, np.arange(200), ["no", "yes"]), said.margin * (2 * predicted - 1)
    assert scores.confusion == metrics.confusion_matrix(actual, predicted).tolist()
    assert scores.kappa == pytest.approx(metrics.cohen_kappa_score(actual, predicted))
    assert scores.auc == pytest.approx(metrics.roc_auc_score(actual, odds))
    assert scores.average_precision == pytest.approx(metrics.average_precision_score(actual, odds))
    expected = metrics.precision_recall_fscore_support(actual, predicted, average="binary")[:3]
    assert scores.classes[1][2:] == pytest.approx(expected)


def test_the_feature_table_agrees_with_scikit_learn():
    result = run_experiment(messages(), QUICK)
    pool = pool_of(result)
    actual = result.predictions.actual[pool]
    for row in feature_table(result.features, result.predictions.actual, pool, 1, "kappa", 2)[:4]:
        has = np.isin(pool, result.features.rows_with(row.id))
        expected = [measure(actual, has) for measure in (metrics.precision_score, metrics.recall_score)]
        assert [row.precision, row.recall] == pytest.approx(expected)
        assert (row.frequency, row.kappa) == (
            has.sum(),
            pytest.approx(metrics.cohen_kappa_score(actual, has)),
        )


def test_a_difference_is_mcnemars_and_repeats_count_once():
    actual, rows = np.arange(100) % 2, np.arange(100)
    first, second = actual ^ (rows < 20), actual ^ (rows >= 97)
    found = difference(guesses(actual, first), rows, guesses(actual, second), rows, 2)
    assert (found.only_first_right, found.only_second_right, found.favours_second) == (3, 20, True)
    assert found.p_value == pytest.approx(binomtest(3, 23).pvalue)
    assert 0 < found.kappa_gain_interval[0] < found.kappa_gain < found.kappa_gain_interval[1]

    one_sender = guesses(actual, first, np.maximum(rows, 19))
    assert not difference(one_sender, rows, guesses(actual, second), rows, 2).is_significant
    assert difference(one_sender, rows, one_sender, rows, 2).p_value == 1
