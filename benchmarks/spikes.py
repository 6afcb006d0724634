"""False alarms and detection in a simulated national line: python -m benchmarks.spikes"""

import argparse
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ranking.spikes import HISTORY_DAYS, find_spikes

PLACES, CATEGORIES, MESSAGES_A_WEEK = 112, 10, 10_000
USUAL, RAISED, DAYS_ALLOWED = 1, 6, 3
Detector = Callable[[np.ndarray], set[tuple[int, int]]]


class World(NamedTuple):
    name: str
    unevenness: float = 0.0  # The spread of places' and categories' sizes, on a log scale.
    has_rhythm: bool = False  # Quiet weekends, and a poll that triples one day in twenty.
    repeats: float = 0.0  # The chance that a message brings another with it.


WORLDS = [
    World("Even"),
    World("Uneven places and categories", 0.8),
    World("Uneven, with weekends and polls", 0.8, True),
    World("The same, and messages in clumps", 0.8, True, 0.2),
]


def ours(counts: np.ndarray) -> set[tuple[int, int]]:
    return {(spike.place, spike.category) for spike in find_spikes(counts)}


def three_deviations(counts: np.ndarray) -> set[tuple[int, int]]:
    """The usual rule: today is over the mean of four weeks by three standard deviations."""
    past = counts[:, :, -29:-1]
    is_high = counts[:, :, -1] > past.mean(axis=2) + 3 * past.std(axis=2)
    return set(map(tuple, np.argwhere(is_high).tolist()))


def daily_rates(world: World, days: int, random: np.random.Generator) -> np.ndarray:
    sizes = np.outer(*(random.lognormal(0, world.unevenness, count) for count in (PLACES, CATEGORIES)))
    rhythm = np.ones(days)
    if world.has_rhythm:
        rhythm = np.where((np.arange(days) + random.integers(7)) % 7 < 2, 0.6, 1.0)
        rhythm *= np.where(random.random(days) < 0.05, 3, 1)
    return (sizes / sizes.sum())[:, :, None] * rhythm / rhythm.mean() * MESSAGES_A_WEEK / 7


def draw(world: World, rates: np.ndarray, random: np.random.Generator) -> np.ndarray:
    first = random.poisson(rates * (1 - world.repeats))
    return first + random.negative_binomial(np.maximum(first, 1e-12), 1 - world.repeats)


def false_alarms_a_week(world: World, detect: Detector, weeks: int, random: np.random.Generator) -> float:
    """An alarm that is still up the next day is one alarm."""
    alarms = 0
    for _ in range(weeks // 10):
        counts = draw(world, daily_rates(world, HISTORY_DAYS + 70, random), random)
        flagged = [detect(counts[:, :, : HISTORY_DAYS + day]) for day in range(71)]
        alarms += sum(len(flagged[day] - flagged[day - 1]) for day in range(1, 71))
    return alarms / (weeks // 10 * 10)


def share_detected(world: World, detect: Detector, runs: int, random: np.random.Generator) -> float:
    detected = 0
    for _ in range(runs):
        rates = daily_rates(world, HISTORY_DAYS + DAYS_ALLOWED, random)
        rates[0, 0] *= USUAL / rates[0, 0].mean()
        rates[0, 0, -DAYS_ALLOWED:] *= RAISED / USUAL
        counts = draw(world, rates, random)
        detected += any(
            (0, 0) in detect(counts[:, :, : HISTORY_DAYS + day + 1]) for day in range(DAYS_ALLOWED)
        )
    return detected / runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=100)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Simulation | Method | False alarms a week | Flagged within three days |\n|---|---|---|---|")
    for world in WORLDS:
        for name, detect in ("Ours", ours), ("Mean + 3 SD", three_deviations):
            random = np.random.default_rng(options.seed)
            alarms = false_alarms_a_week(world, detect, options.weeks, random)
            detected = share_detected(world, detect, options.runs, random)
            print(f"| {world.name} | {name} | {alarms:.2f} | {detected:.0%} |", flush=True)
    counts = draw(WORLDS[0], daily_rates(WORLDS[0], HISTORY_DAYS, random), random)
    started = time.process_time()
    for _ in range(100):
        find_spikes(counts)
    print(f"\nOne check of all series: {(time.process_time() - started) * 10:.1f} ms")


if __name__ == "__main__":
    main()
