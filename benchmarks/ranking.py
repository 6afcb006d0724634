"""Measures ranking quality on the Haiti messages and on news headlines.

python -m benchmarks.ranking DATA_FOLDER [quality] [replay] [shared] [labels] [lists] [teaching] [events]
    [--languages en ht sw ha so am]

With --tuning, the last third of each training file stands in for the dev file, which is never opened.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from ingest.tables.kinds import read_keywords, read_messages
from ingest.tables.reader import read_table
from lexicons.keywords import Keyword
from lexicons.words import split_words
from ranking.evaluation import DEFAULT, KEYWORDS, PAPER, RIVALS, SVM, Study
from ranking.keyword_records import keyword_records
from ranking.metrics import quality_of, read_to_goal
from ranking.replay import replay_shared_queue
from ranking.teaching import most_helpful

NO_ROWS = np.zeros(0, dtype=int)
LESSON_BATCH = 20
HAITI, NEWS = ("en", "ht"), ("sw", "ha", "so", "am")


class Trial:
    """A study, with its rows to learn from, in a seeded random order, and its rows to test on."""

    def __init__(self, title, study, train, test):
        self.title, self.study, self.train, self.test = title, study, train, test

    def with_keywords(self, keywords):
        study = Study(self.study.texts, self.study.truth, keywords, self.study.languages)
        return Trial(self.title, study, self.train, self.test)

    def precision(self, variant, train):
        return np.mean(
            [each.average_precision for each in self.study.test(variant, train, self.test).values()]
        )

    def precision_alone(self, choose_rows):
        """The default method, when each category has its own labelled rows and learns from no other's."""
        study, scorer, figures = self.study, self.study.scorer(DEFAULT), []
        for name, truth in study.truth.items():
            order = study.order(DEFAULT, name, scorer(name, choose_rows(name, scorer)), self.test)
            figures.append(quality_of(truth[order]).average_precision)
        return np.mean(figures)

    def from_the_top(self, count):
        """Verdicts as analysts give them: down the queue, which is refitted after each fifth of them."""

        def choose_rows(name, scorer):
            rows = NO_ROWS
            while len(rows) < min(count, len(self.train)):
                order = self.study.order(DEFAULT, name, scorer(name, rows), np.setdiff1d(self.train, rows))
                rows = np.concatenate([rows, order[: count // 5]])
            return rows

        return choose_rows


def trial_of(folder, language, tuning=False):
    event = "haiti" if language in HAITI else "news"
    splits = ["train"] if tuning else ["train", "dev"]
    files = [read_messages(folder / f"{event}/{language}_{split}.csv", labelled=True) for split in splits]
    keywords = read_keywords(folder / f"{event}/{language}_keywords.csv")
    labels = [listed for file in files for listed in file.categories]
    truth = {name: np.array([name in listed for listed in labels]) for name in keywords}
    study = Study([text for file in files for text in file.texts], truth, keywords, [language])
    train = np.random.default_rng(0).permutation(len(files[0]))
    if tuning:
        return Trial(language, study, *np.split(train, [2 * len(train) // 3]))
    return Trial(language, study, train, np.arange(len(train), len(labels)))


def show(label, figures, form="8.3f"):
    print(f"  {label:34}", *(format(figure, form) for figure in figures), flush=True)


def quality(trial):
    """Mean average precision"""
    show("", [variant.name.split()[-1] for variant in RIVALS], ">8")
    for label, rows in (("no labels", NO_ROWS), ("all labels", trial.train)):
        show(label, [trial.precision(variant, rows) for variant in RIVALS])


def replay(trial):
    """Messages read to find 80% of each category, from no labels: keywords, paper, default"""
    study, totals = trial.study, []
    for variant in (KEYWORDS, PAPER, DEFAULT):
        scorer = study.scorer(variant)
        orders = {name: study.replay(variant, name, scorer) for name in study.truth}
        totals.append(sum(read_to_goal(study.truth[name][order]) for name, order in orders.items()))
    show("all categories", totals, "8,")


def shared(trial):
    """Readings for 80% of every category, and for a mean of 80%; keys; typed codes; mean recall at the end"""
    for label, options in {
        "keywords first": {"learns": False},
        "default": {},
        "default, a reader who never types": {"types": False},
    }.items():
        every, mean, *keys = replay_shared_queue(trial.study, list(trial.study.truth), **options)
        show(label, [every or "never", mean or "never", *(f"{each:.2f}" for each in keys)], ">8")


def labels(trial):
    """Mean average precision with 0, 100, 500 and all labels"""
    none, every = trial.precision(DEFAULT, NO_ROWS), trial.precision(DEFAULT, trial.train)
    draws = [np.random.default_rng(seed).permutation(trial.train) for seed in range(3)]
    random = [np.mean([trial.precision(DEFAULT, rows[:count]) for rows in draws]) for count in (100, 500)]
    show("at random, mean of 3 draws", [none, *random, every])
    top = [trial.precision_alone(trial.from_the_top(count)) for count in (100, 500)]
    show("from the top of the queue", [none, *top, every])


def lists(trial):
    """Poor lists and all labels: the SVM, ours, ours after accepting every offer of a hint; offers made"""
    counts = Counter(word for text in trial.study.texts for word in set(split_words(text)) if word.isalpha())
    common = [word for word, _ in counts.most_common(300)[20:]]
    chance, given = np.random.default_rng(0), trial.study.keywords

    def noise():
        return [Keyword(str(word)) for word in chance.choice(common, 3, replace=False)]

    for label, keywords in {
        "as given": given,
        "three common words added": {name: listed + noise() for name, listed in given.items()},
        "one keyword and three such words": {name: listed[-1:] + noise() for name, listed in given.items()},
    }.items():
        poor = trial.with_keywords(keywords)
        records = {name: records_of(poor, name) for name in keywords}
        mended = {
            name: [replace(each.keyword, strength="hint") if each.noisy else each.keyword for each in listed]
            for name, listed in records.items()
        }
        rivals = ((poor, SVM), (poor, DEFAULT), (trial.with_keywords(mended), DEFAULT))
        offers = sum(record.noisy for listed in records.values() for record in listed)
        show(f"{label} ({offers})", [each.precision(variant, trial.train) for each, variant in rivals])


def records_of(trial, name):
    reader, truth = trial.study.shared_fitter(), trial.study.truth[name][trial.train]
    seen = reader.corpus.take(trial.train)
    return keyword_records(
        reader.keywords[name], reader.matcher(name).hits(seen.ids, seen.offsets), truth, ~truth
    )


def teaching(trial):
    """Mean average precision after 40, 100 and 200 verdicts in each category"""
    study, counts = trial.study, (40, 100, 200)
    taught = {}

    def lessons(name, scorer, count):
        rows = taught.get(name, NO_ROWS)
        while len(rows) < min(count, len(trial.train)):
            unread, bag = np.setdiff1d(trial.train, rows), study.shared_fitter().corpus.bag
            batch = most_helpful(scorer(name, rows), unread, bag.__getitem__, LESSON_BATCH)
            rows = taught[name] = np.concatenate([rows, batch])
        return rows

    show("at random", [trial.precision_alone(lambda *_, n=n: trial.train[:n]) for n in counts])
    show("from the top of the queue", [trial.precision_alone(trial.from_the_top(n)) for n in counts])
    show("teaching mode", [trial.precision_alone(lambda *given, n=n: lessons(*given, n)) for n in counts])


def events(folder):
    """Other text, with four categories that exclude each other: which kind of disaster is a tweet about?"""
    keywords = {
        "flood": ["flood", "rain", "river"],
        "earthquake": ["earthquake", "quake", "aftershock"],
        "fire": ["fire", "wildfire", "smoke"],
        "shooting": ["shooting", "gunman", "shot"],
    }
    table = read_table(folder / "urgency/train.csv", ("text", "event"))
    rows = np.random.default_rng(0).permutation(len(table))[:6000]
    texts, names = ([table.column(column)[row] for row in rows] for column in ("text", "event"))
    truth = {name: np.array([name in event.lower() for event in names]) for name in keywords}
    study = Study(texts, truth, {name: list(map(Keyword, words)) for name, words in keywords.items()}, ["en"])
    trial = Trial("tweets", study, np.arange(4000), np.arange(4000, 6000))
    for part in (quality, replay, labels):
        report(part, trial)


def report(part, trial):
    print(f"{part.__doc__} [{trial.title}]")
    part(trial)


def main():
    parts = {part.__name__: part for part in (quality, replay, shared, labels, lists, teaching)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["quality", "replay"])
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--languages", nargs="*", choices=HAITI + NEWS, default=HAITI + NEWS)
    options = parser.parse_args()
    for language in options.languages:
        trial = trial_of(options.folder, language, options.tuning)
        for name in options.parts:
            if name != "events":
                report(parts[name], trial)
    if "events" in options.parts:
        events(options.folder)


if __name__ == "__main__":
    main()
