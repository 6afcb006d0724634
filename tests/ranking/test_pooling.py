import doctest

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.estimator_checks import check_estimator

from ranking import metrics, model, pooling, proportions
from ranking.pooling import PooledMultinomials


def counts(size=200):
    """Column 0 tells the classes apart; the others are noise."""
    chance = np.random.default_rng(0)
    labels = chance.random(size) < 0.3
    words = chance.poisson(0.5, (size, 6))
    words[:, 0] = chance.poisson(np.where(labels, 2, 0.05))
    return words, labels


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_passes_scikit_learns_own_checks():
    excused = {"check_decision_proba_consistency": "It feeds negative counts, despite the positive_only tag."}
    check_estimator(PooledMultinomials(), expected_failed_checks=excused)


@pytest.mark.parametrize("module", [pooling, model, metrics, proportions])
def test_examples_in_docstrings_hold(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_without_keywords_it_is_naive_bayes():
    words, labels = counts()
    ours, theirs = PooledMultinomials().fit(words, labels), MultinomialNB().fit(words, labels)
    assert ours.feature_log_prob_ == pytest.approx(theirs.feature_log_prob_)


def test_the_pool_is_half_expert_and_half_learned():
    fitted = PooledMultinomials([0]).fit([[0, 2, 0], [0, 0, 1]], [True, False])
    expert, learned = np.array([0.5, 0.25, 0.25]), np.array([1, 3, 1]) / 5
    assert np.exp(fitted.feature_log_prob_[1]) == pytest.approx((expert + learned) / 2)


@pytest.mark.parametrize("labels", [[True, True], [False, False]])
def test_labels_of_one_class_still_give_two_probabilities(labels):
    chances = PooledMultinomials([0]).fit([[1, 0, 1], [1, 1, 0]], labels).predict_proba(np.eye(3))
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances[:, 1].argmax() == 0


def test_auc_weights_trust_a_good_list_more_than_a_useless_one():
    good = PooledMultinomials([0], weights="auc").fit(*counts())
    useless = clone(good).set_params(keywords=[3]).fit(*counts())
    assert useless.weights_[0] < 0.2 < 0.4 < good.weights_[0]


def test_a_background_keeps_unseen_words_from_favouring_the_rare_class():
    words, labels = np.array([[5, 0, 0]] + [[0, 50, 0]] * 20), [True] + [False] * 20
    plain = PooledMultinomials().fit(words, labels)
    smoothed = PooledMultinomials(alpha=1000, background=np.array([5, 1000, 1])).fit(words, labels)
    assert smoothed.coef_[2] < 0.5 < 4 < plain.coef_[2]


@pytest.mark.parametrize("weights", ["best", (1, -1), (0, 0), (1, 1, 1)])
def test_impossible_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weights must be"):
        PooledMultinomials([0], weights=weights).fit(*counts())
