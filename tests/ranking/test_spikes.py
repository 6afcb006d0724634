import numpy as np

from ranking.spikes import HISTORY_DAYS, find_spikes


def usual_days(seed=0, days=HISTORY_DAYS):
    return np.random.default_rng(seed).poisson(1.0, (112, 10, days))


def flagged(counts):
    return {(spike.place, spike.category) for spike in find_spikes(counts)}


def test_a_steady_rise_is_flagged_with_its_figures():
    counts = usual_days()
    counts[5, 2, -3:] = 6
    spike = find_spikes(counts)[0]
    assert (spike.place, spike.category, spike.days, spike.observed) == (5, 2, 3, 18)
    assert 2 < spike.expected < 4


def test_a_sudden_burst_is_flagged_on_its_first_day_even_in_a_silent_place():
    counts = usual_days()
    counts[7] = 0
    counts[7, 1, -1] = 5
    assert (7, 1) in flagged(counts)


def test_ordinary_days_raise_few_alarms():
    assert sum(len(flagged(usual_days(seed))) for seed in range(28)) <= 6


def test_a_day_that_is_busy_everywhere_is_no_spike():
    counts = usual_days()
    counts[:, :, -1] = np.random.default_rng(1).poisson(5.0, (112, 10))
    assert len(flagged(counts)) <= 1


def test_the_days_before_the_launch_are_no_baseline():
    counts = usual_days()[:1] * 20
    counts[:, :, :-4] = 0
    assert find_spikes(counts) == []


def test_a_line_with_one_place_can_still_spike():
    counts = usual_days()[:1]
    counts[0, 0, -1] = 30
    assert flagged(counts) == {(0, 0)}


def test_no_messages_and_no_places_give_no_spikes():
    assert find_spikes(np.zeros((3, 2, 30), int)) == find_spikes(np.zeros((0, 2, 30), int)) == []
