import numpy as np
import pytest

from lexicons.keywords import Keyword
from ranking.evaluation import Study
from ranking.labels import labels_from
from ranking.model import WordModel
from ranking.replay import TYPING_KEYS, replay_shared_queue
from ranking.shared import LISTED_CODES, ModelStack, Scored, ticked_codes
from tests.ranking.test_fitting import LISTS, TEXTS, TRUTH, fitter_for


def test_a_stack_scores_as_each_model_does_whatever_else_is_in_the_bag():
    fitter, rows = fitter_for(TEXTS), np.arange(200)
    models = [fitter.fit(name, rows, TRUTH[name][rows]) for name in LISTS]
    models = [WordModel.from_bytes(model.to_bytes()) for model in models]
    bag, matches = fitter.corpus.bag, np.column_stack([fitter.matches(name) for name in LISTS])
    stack, trusted = ModelStack.of(models), np.ones(2, bool)
    alone = np.column_stack([model.score(bag, matches[:, at]) for at, model in enumerate(models)])
    assert stack.scores(bag, matches) == pytest.approx(alone, abs=1e-6)
    assert stack.shares == pytest.approx([each.mean() for each in TRUTH.values()], rel=0.25)
    whole = Scored(np.asfortranarray(alone), np.asfortranarray(matches), trusted, stack.shares)
    part = Scored(stack.scores(bag[7:20], matches[7:20]), matches[7:20], trusted, stack.shares)
    counts = np.diff(bag.indptr)
    assert whole.summaries(counts)[7:20].tobytes() == part.summaries(counts[7:20]).tobytes()
    assert whole.best_codes()[7:20].tobytes() == part.best_codes().tobytes()


@pytest.mark.parametrize("categories", [0, 1, 8, 9, 70])
def test_a_summary_has_a_bit_for_each_category(categories):
    chance = np.random.default_rng(categories)
    scores, matches = chance.normal(-1, 1, (50, categories)), chance.random((50, categories)) < 0.05
    trusted = chance.random(categories) < 0.5
    summaries = Scored(scores, matches, trusted, np.full(categories, 0.1)).summaries(np.ones(50, int))
    for name, table in (("matched", matches), ("wanted", matches | (trusted & (scores > 0)))):
        assert np.array_equal(summaries[f"all_{name}"], np.packbits(table, axis=1))
        assert np.array_equal(summaries[name], table.any(axis=1))


def test_only_a_trusted_model_overrules_the_keywords():
    bag = fitter_for(["water", "pump"]).corpus.bag
    stack = ModelStack.of([WordModel.from_weights(np.zeros(0), [3, -3])])
    matches = np.array([[True], [False]])
    for trusted, expected in ((False, [True, False]), (True, [False, True])):
        codes = Scored(stack.scores(bag, matches), matches, np.array([trusted]), stack.shares).best_codes()
        assert ticked_codes(codes, np.array([trusted]))[:, 0].tolist() == expected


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
