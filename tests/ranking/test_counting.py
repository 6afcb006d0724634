import numpy as np
import pytest

from ranking import sampling
from ranking.counting import LEFT_OUT, NO, UNREAD, YES, Round, Survey

SIZE = 4000
EVERYTHING = np.arange(SIZE)


class World:
    """The keywords find half of the category, and the draw favours what is likely."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        likelihood = self.random.beta(0.3, 2, SIZE)
        self.truth, self.head = self.random.random(SIZE) < likelihood, likelihood > 0.4
        self.doubts, self.read, self.rounds = likelihood + 0.05, np.zeros(SIZE, bool), []
        self.arrived = np.ones(SIZE, bool)

    def sample(self, readings=300):
        frame = ~self.read & self.arrived
        rows = np.flatnonzero(frame)
        chances = sampling.chances_of(self.doubts[rows], 300, np.zeros(len(rows), int), np.zeros(1))
        drawn = sampling.draw(chances, self.head[rows], self.random)[:readings]
        self.rounds.append(Round(frame, self.head, rows[drawn], chances[drawn]))
        self.read[rows[drawn]], self.late = True, ~self.arrived

    def pick_out_yeses(self):
        self.read |= self.truth & (self.random.random(SIZE) < 0.6)

    def survey(self, left_out=()):
        states = np.where(self.read, np.where(self.truth, YES, NO), UNREAD).astype(np.uint8)
        states[list(left_out)] = LEFT_OUT
        return Survey.of(self.rounds, states, self.late, self.head)


def stopping_early(world):
    world.sample(100)


def working_before_between_and_after(world):
    for _ in range(2):
        world.read |= world.head & (world.random.random(SIZE) < 0.5)
        world.sample(150)
    world.pick_out_yeses()


def arriving_later(world):
    world.arrived = EVERYTHING < SIZE // 2
    world.sample()


def drawing_again_for_the_later(world):
    arriving_later(world)
    world.arrived = EVERYTHING >= 0
    world.sample()


@pytest.mark.parametrize(
    "story",
    [
        World.sample,
        stopping_early,
        working_before_between_and_after,
        arriving_later,
        drawing_again_for_the_later,
    ],
)
def test_intervals_hold_the_truth_and_estimates_centre_on_it(story):
    results = []
    for seed in range(60):
        story(world := World(seed))
        results.append((world.truth.sum(), *world.survey().estimate(EVERYTHING)))
    truth, estimate, low, high = np.array(results).T
    assert np.mean((low <= truth) & (truth <= high)) >= 0.85
    assert estimate.mean() == pytest.approx(truth.mean(), rel=0.12)  # The prior pulls a small sample down.
    assert np.mean((high - low) / truth) < 1.1


def test_groups_differ_by_what_the_sample_found_in_them_and_add_up():
    world = World(0)
    world.truth[SIZE // 2 :] = False
    world.sample()
    survey = world.survey()
    full, empty = (survey.estimate(rows) for rows in np.split(EVERYTHING, 2))
    assert full.low <= world.truth.sum() <= full.high and empty.low == 0
    assert empty.estimate < full.estimate / 5
    assert survey.estimate(EVERYTHING).estimate == pytest.approx(survey.shares.sum(), abs=1)
    assert survey.estimate(EVERYTHING[:100]) is None


def test_when_all_is_read_the_estimate_is_the_count():
    world = World(0)
    world.sample()
    world.read[:] = True
    assert set(world.survey().estimate(EVERYTHING)) == {world.truth.sum()}


def test_a_group_that_came_mostly_after_the_draw_gets_no_estimate():
    world = World(0)
    world.arrived = EVERYTHING < 500
    world.sample()
    assert world.survey().estimate(EVERYTHING[:1000]) and world.survey().estimate(EVERYTHING) is None


def test_the_answer_of_a_message_that_is_left_out_changes_nothing():
    world = World(0)
    world.sample()
    hidden = world.rounds[0].rows[:20]
    before = world.survey(hidden).estimate(EVERYTHING)
    world.truth[hidden] ^= True
    assert world.survey(hidden).estimate(EVERYTHING) == before


def test_each_message_is_drawn_as_often_as_its_chance_says():
    random, doubts = np.random.default_rng(0), np.array([0, 0, 1, 1, 2, 3, 5, 100.0])
    chances = sampling.chances_of(doubts, 3, np.zeros(8, int), np.zeros(1))
    assert chances.sum() == pytest.approx(3) and chances.min() > 0 and chances.max() == 1
    draws = np.array([sampling.draw(chances, np.arange(8) % 2, random) for _ in range(3000)])
    assert np.bincount(draws.ravel()) / 3000 == pytest.approx(chances, abs=0.03)
    assert np.bincount(draws[:, 0]) / 3000 == pytest.approx(chances / 3, abs=0.03)


def test_a_second_draw_goes_first_to_the_messages_that_came_since():
    chances = sampling.chances_of(np.ones(2000), 100, np.arange(2000) // 1000, np.array([100, 0]))
    assert chances[1000:].sum() == pytest.approx(95)
