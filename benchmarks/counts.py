"""Replays the estimates of counts on the Haiti messages: python -m benchmarks.counts DATA [--draws N]

Each line gives the mean relative error of the categories' counts, how often the 90% interval held the truth,
and its mean width as a part of the truth. The bias is that of all the counts together.
The models start with no labels.
"""

import argparse
import csv
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.ranking import NO_ROWS, trial_of
from ranking import sampling
from ranking.counting import LEFT_OUT, NO, UNREAD, YES, Round, Survey
from ranking.proportions import estimate_missed
from ranking.shared import ModelStack, Scored, is_trusted

SIZE = 500


@dataclass(frozen=True)
class Models:
    codes: np.ndarray
    heads: np.ndarray
    scores: np.ndarray


class Archive:
    """Arrays are [messages, categories]."""

    def __init__(self, folder, language):
        self.study = study = trial_of(folder, language).study
        self.truth = np.column_stack(list(study.truth.values()))
        self.matches = np.column_stack([study.matches(name) for name in study.truth])
        self.days = days_of(folder, language)
        self.first = self.fit([NO_ROWS] * len(study.truth))
        self.tops = self.tops_of(self.first, self.matches.sum(axis=0) // 2)
        self.taught = self.fit([np.flatnonzero(column) for column in self.tops.T])

    def fit(self, labelled):
        fitter, models, trusted = self.study.shared_fitter(), [], []
        for (name, truth), rows in zip(self.study.truth.items(), labelled, strict=True):
            models.append(fitter.fit(name, rows, truth[rows]))
            trusted.append(is_trusted(truth[rows].sum(), (~truth[rows]).sum()))
        stack = ModelStack.of(models)
        scores = stack.scores(fitter.corpus.bag, self.matches)
        scored = Scored(scores, self.matches, np.array(trusted), stack.shares)
        return Models(scored.best_codes(), scored.wanted, scores)

    def tops_of(self, models, depths):
        """The first messages of each queue."""
        return (-models.scores - 1000 * self.matches).argsort(axis=0).argsort(axis=0) < depths


def days_of(folder, language):
    def rows(name):
        with (folder / f"haiti/{name}.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    days = {row["id"]: date.fromisoformat(row["day"]).toordinal() for row in rows("days")}
    return np.array([days[row["id"]] for row in rows(f"{language}_train") + rows(f"{language}_dev")])


class Desk:
    """One installation, in which staff read and draw."""

    def __init__(self, archive, seed):
        self.archive, self.random, self.models = archive, np.random.default_rng(seed), archive.first
        self.read, self.arrived = np.zeros_like(archive.truth), np.ones(len(archive.truth), bool)
        self.draws, self.rounds = [], np.zeros(len(archive.truth), int)

    def sample(self, readings=SIZE):
        unread = ~self.read & self.arrived[:, None]
        rows = np.flatnonzero(unread.any(axis=1))
        codes = self.models.codes[rows]
        doubts = sampling.doubts_of(codes, np.take_along_axis(unread[rows], codes["code"], axis=1))
        self.rounds[~self.arrived] = len(self.draws) + 1
        earlier = np.concatenate([NO_ROWS, *(each.rows for each in self.draws)])
        counts = np.bincount(self.rounds[earlier], minlength=len(self.draws) + 1)
        chances = sampling.chances_of(doubts.sizes, SIZE, self.rounds[rows], counts)
        drawn = sampling.draw(chances, doubts.kinds, self.random)[:readings]
        self.draws.append(Round(unread, self.models.heads, rows[drawn], chances[drawn]))
        self.read[rows[drawn]] = True

    def surveys(self):
        late, heads = self.rounds == len(self.draws), self.draws[-1].head
        for at, truth in enumerate(self.archive.truth.T):
            states = np.where(self.read[:, at], np.where(truth, YES, NO), UNREAD).astype(np.uint8)
            states[~self.arrived] = LEFT_OUT
            rounds = [each._replace(frame=each.frame[:, at], head=each.head[:, at]) for each in self.draws]
            yield Survey.of(rounds, states, late, heads[:, at]), truth

    def totals(self):
        rows = np.flatnonzero(self.arrived)
        return [(truth[rows].sum(), *survey.estimate(rows)) for survey, truth in self.surveys()]


def keyword_matches(desk):
    counts = zip(desk.archive.truth.sum(axis=0), desk.archive.matches.sum(axis=0), strict=True)
    return [(truth, matches, np.nan, np.nan) for truth, matches in counts]


def a_plain_random_sample(desk):
    truth = desk.archive.truth
    found = desk.random.choice(truth, SIZE, replace=False).sum(axis=0)
    more = [estimate_missed(len(truth), SIZE, each) for each in found]
    return np.column_stack([truth.sum(axis=0), found[:, None] + more])


def our_draw_with_probabilities_as_control_variate(desk):
    desk.sample()
    (drawn,), truth, guesses = desk.draws, desk.archive.truth, expit(desk.models.scores)
    estimates = guesses.sum(axis=0) + 1 / drawn.chances @ (truth - guesses)[drawn.rows]
    return [(*pair, np.nan, np.nan) for pair in zip(truth.sum(axis=0), estimates, strict=True)]


def ours(desk):
    desk.sample()
    return desk.totals()


def only_100_of_the_500_read(desk):
    desk.sample(100)
    return desk.totals()


def ours_with_no_queue_heads(desk):
    """As for a category without keywords, where the prior is far off."""
    desk.models = replace(desk.models, heads=np.zeros_like(desk.models.heads))
    return ours(desk)


def as_many_more_as_should_halve_the_interval(desk):
    desk.sample()
    more = max(survey.readings_to_halve() for survey, _ in desk.surveys())
    for done in range(0, more, SIZE):
        desk.sample(min(SIZE, more - done))
    return desk.totals()


def tops_read_before_the_draw(desk):
    desk.read |= desk.archive.tops
    desk.models = desk.archive.taught
    return ours(desk)


def tops_read_after_the_draw(desk, depth=1):
    desk.sample()
    archive = desk.archive
    desk.read |= archive.tops | archive.tops_of(archive.taught, depth * archive.matches.sum(axis=0))
    return desk.totals()


def three_times_as_deep_after_the_draw(desk):
    return tops_read_after_the_draw(desk, 3)


def the_later_half_arrives_after_the_draw(desk, part=0.5):
    desk.arrived = desk.archive.days <= np.quantile(desk.archive.days, 1 - part)
    desk.sample()
    desk.arrived = np.ones_like(desk.arrived)
    return desk.totals()


def the_last_quarter_arrives_after_the_draw(desk):
    return the_later_half_arrives_after_the_draw(desk, 0.25)


def the_later_half_arrives_and_tops_are_read(desk):
    the_later_half_arrives_after_the_draw(desk)
    desk.read |= desk.archive.tops
    return desk.totals()


def the_later_half_arrives_and_500_more_are_drawn(desk):
    the_later_half_arrives_after_the_draw(desk)
    return ours(desk)


def each_week_that_gets_an_estimate(desk):
    desk.sample()
    weeks = (desk.archive.days - 1) // 7
    groups = [np.flatnonzero(weeks == week) for week in np.unique(weeks)]
    found = [
        (truth[rows].sum(), survey.estimate(rows)) for survey, truth in desk.surveys() for rows in groups
    ]
    return [(truth, *interval) for truth, interval in found if interval]


def what_is_missed(desk):
    desk.sample()
    hidden = (desk.archive.truth & ~desk.read & ~desk.models.heads).sum(axis=0)
    return [(truth, *survey.missed()) for truth, (survey, _) in zip(hidden, desk.surveys(), strict=True)]


CASES = [
    keyword_matches,
    a_plain_random_sample,
    our_draw_with_probabilities_as_control_variate,
    ours,
    only_100_of_the_500_read,
    ours_with_no_queue_heads,
    as_many_more_as_should_halve_the_interval,
    tops_read_before_the_draw,
    tops_read_after_the_draw,
    three_times_as_deep_after_the_draw,
    the_last_quarter_arrives_after_the_draw,
    the_later_half_arrives_after_the_draw,
    the_later_half_arrives_and_tops_are_read,
    the_later_half_arrives_and_500_more_are_drawn,
    each_week_that_gets_an_estimate,
    what_is_missed,
]


def report(archive, seeds):
    for case in CASES:
        results = np.array([case(Desk(archive, seed)) for seed in seeds], object)
        truth, estimate, low, high = np.concatenate(results).astype(float).T
        error = np.mean(abs(estimate - truth) / truth.clip(1))
        line = f"  {case.__name__.replace('_', ' '):48} error {error:6.1%}"
        line += f"  bias {estimate.sum() / truth.sum() - 1:+6.1%}"
        if not np.isnan(low).any():
            held = (low <= truth) & (truth <= high)
            line += f"  held {held.mean():6.1%}  width {np.mean((high - low) / truth.clip(1)):5.0%}"
            if results.ndim == 3 and results.shape[1] == archive.truth.shape[1]:
                line += f"  held in the worst category {held.reshape(len(seeds), -1).mean(axis=0).min():4.0%}"
        print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=300)
    options = parser.parse_args()
    for language in ("en", "ht"):
        print(language)
        report(Archive(options.folder, language), range(options.draws))


if __name__ == "__main__":
    main()
