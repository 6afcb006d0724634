import numpy as np
import pytest

from lexicons.keywords import Keyword
from ranking.evaluation import Study
from ranking.labels import labels_from
from ranking.model import WordModel
from ranking.replay import TYPING_KEYS, replay_shared_queue
from ranking.shared import LISTED_CODES, ModelStack, ticked_codes
from tests.ranking.test_fitting import LISTS, TEXTS, TRUTH, fitter_for


def test_a_stack_scores_as_each_model_does_whatever_else_is_in_the_bag():
    fitter, rows = fitter_for(TEXTS), np.arange(200)
    models = [fitter.fit(name, rows, TRUTH[name][rows]) for name in LISTS]
    models = [WordModel.from_bytes(model.to_bytes()) for model in models]
    bag, matches = fitter.corpus.bag, np.column_stack([fitter.matches(name) for name in LISTS])
    stack, trusted = ModelStack.of(models), np.ones(2, bool)
    alone = np.column_stack([model.score(bag, matches[:, at]) for at, model in enumerate(models)])
    assert stack.scores(bag, matches) == pytest.approx(alone, abs=1e-4)
    assert stack.shares == pytest.approx([each.mean() for each in TRUTH.values()], rel=0.25)
    whole, part = stack.summarise(bag, matches, trusted), stack.summarise(bag[7:20], matches[7:20], trusted)
    assert whole[7:20].tobytes() == part.tobytes()


def test_only_a_trusted_model_overrules_the_keywords():
    bag = fitter_for(["water", "pump"]).corpus.bag
    stack = ModelStack.of([WordModel.from_weights(np.zeros(0), [3, -3])])
    for trusted, expected in ((False, [True, False]), (True, [False, True])):
        summary = stack.summarise(bag, np.array([[True], [False]]), np.array([trusted]))
        assert ticked_codes(summary, np.array([trusted]))[:, 0].tolist() == expected


def test_thinned_implied_noes_stand_for_all_and_keep_every_keyword_match():
    matches = np.arange(1000) % 100 == 0
    labels = labels_from(np.array([1]), np.array([2]), np.arange(10, 1000), matches, most=50)
    assert labels.counts == (1, 991)
    assert (len(labels.rows), matches[labels.rows].sum()) == (61, 9)


def test_the_shared_queue_needs_fewer_readings_than_keywords_first():
    study = Study(TEXTS, TRUTH, LISTS, ["en"])
    ours, theirs = (replay_shared_queue(study, list(LISTS), learns=learns) for learns in (True, False))
    assert 0.7 * sum(each.sum() for each in TRUTH.values()) < ours.readings_for_mean_recall
    assert ours.readings_for_mean_recall <= ours.readings_for_every_category
    assert ours.readings_for_every_category < theirs.readings_for_every_category / 2


def test_keystrokes_count_enter_each_missing_tick_and_each_code_that_is_not_listed():
    names = [f"need{letter}" for letter in "abcdefgh"[: LISTED_CODES + 1]]
    study = Study(
        [names[0]], dict.fromkeys(names, np.array([True])), {n: [Keyword(n)] for n in names}, ["en"]
    )
    effort = replay_shared_queue(study, names, learns=False)
    assert effort == (1, 1, 1 + (LISTED_CODES - 1) + TYPING_KEYS, 1, 1)
    hurried = replay_shared_queue(study, names, learns=False, types=False)
    assert hurried.readings_for_every_category is None
    assert hurried.last_mean_recall == pytest.approx(LISTED_CODES / len(names))
