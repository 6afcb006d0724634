"""Measures spelling correction: its accuracy, its effect on ranking, and its speed beside a stock build.

python -m benchmarks.normalisation DATA_FOLDER [accuracy] [ablation] [speed] [forms]
"""

import argparse
import re
import time
from pathlib import Path

import numpy as np
import psutil
from django.conf import settings
from rapidfuzz.distance import Levenshtein
from sklearn.metrics import average_precision_score, precision_score, recall_score

from benchmarks.stock_rank import StockRanker
from ingest.tables.kinds import read_keywords, read_messages
from ingest.tables.reader import read_table
from lexicons.corpus import Corpus
from lexicons.keywords import KeywordMatcher, index_words
from lexicons.normaliser import Normaliser, count_usage, read_corpus
from lexicons.readings import corrected_text
from lexicons.stems import Stemmer
from lexicons.words import split_words
from ranking.fitting import CategoryFitter
from ranking.model import keyword_first
from tests.support.misspelling import misspell
from triage.core.startup import tune_interpreter

BATCH = 1_000
MISSPELT = 0.05


class Haiti:
    def __init__(self, folder, language):
        self.languages = [language]
        self.stemmer = Stemmer(self.languages)
        self.keywords = read_keywords(folder / f"haiti/{language}_keywords.csv")
        self.domain_words = [keyword.text for each in self.keywords.values() for keyword in each]
        self.train, self.dev = (
            read_messages(folder / f"haiti/{language}_{split}.csv", labelled=True)
            for split in ("train", "dev")
        )

    def fit(self, corpus, labelled):
        """A model and a matcher for each category. The corpus starts with the training messages."""
        fitter, index = (
            CategoryFitter(corpus, self.stemmer, self.keywords),
            index_words(corpus.words, self.stemmer),
        )
        return {
            name: (
                fitter.fit(name, np.arange(labelled), labels_of(self.train, name)[:labelled]),
                KeywordMatcher(keywords, self.stemmer, index),
            )
            for name, keywords in self.keywords.items()
        }


def labels_of(messages, name):
    return np.array([name in categories for categories in messages.categories])


def plain_words(text):
    """Lower case, without punctuation (apostrophes too), links, @names and #tags."""
    return re.findall(r"\w+", re.sub(r"['’]", "", re.sub(r"https?://\S+|[@#]\w+", " ", text.lower())))


def errors(texts, references):
    pairs = zip(texts, references, strict=True)
    return np.array([Levenshtein.distance(plain_words(text), plain_words(right)) for text, right in pairs])


def accuracy(folder):
    normaliser = Normaliser(["en"])
    print("Error reduction: whole file, and the even rows, which were never studied")
    for name in ("tweets", "sms", "learners"):
        table = read_table(folder / f"normalisation/{name}.csv", required=("raw", "norm"))
        raw, references = table.column("raw"), table.column("norm")
        corrected = map(corrected_text, raw, (reading.changes for reading in normaliser.read(raw)))
        before, after = errors(raw, references), errors(corrected, references)
        whole, unseen = 1 - after.sum() / before.sum(), 1 - after[1::2].sum() / before[1::2].sum()
        print(f"  {name:9} {whole:.3f}  {unseen:.3f}")
    print("Words changed in other languages")
    for name in ("other_languages/tweets.csv", "haiti/ht_dev.csv"):
        texts = read_messages(folder / name).texts
        for language in ("en", "fr", "es", "pt", "ar"):
            readings = Normaliser([language]).read(texts)
            changed = sum(change.stop - change.start for reading in readings for change in reading.changes)
            print(
                f"  {name:27} as {language} {changed / sum(len(reading.written) for reading in readings):.2%}"
            )


def ablation(folder):
    print("Mean average precision on dev, without and with correction")
    for language in ("en", "ht"):
        haiti = Haiti(folder, language)
        for share in (0, 0.3):
            texts = misspell([*haiti.train.texts, *haiti.dev.texts], share)
            corpora = [
                read_corpus(texts, haiti.languages, haiti.domain_words, correct) for correct in (False, True)
            ]
            for labelled in (0, len(haiti.train.texts)):
                without, corrected = (mean_average_precision(haiti, corpus, labelled) for corpus in corpora)
                print(
                    f"  {language}, {share:3.0%} misspelt, {labelled:4} labels {without:.3f} {corrected:.3f}"
                )


def mean_average_precision(haiti, corpus, labelled):
    dev, precisions = corpus.take(np.arange(len(haiti.train.texts), len(corpus))), []
    for name, (model, matcher) in haiti.fit(corpus, labelled).items():
        matches = matcher.matches(dev.ids, dev.offsets)
        order = keyword_first(model.score(dev.bag, matches), matches)
        precisions.append(average_precision_score(labels_of(haiti.dev, name)[order], -np.arange(len(order))))
    return np.mean(precisions)


def forms(folder):
    print("Keyword matches in the training files: precision and recall, as written and with word forms")
    for name in ("news/sw", "news/ha", "news/so", "news/am", "haiti/ht"):
        messages = read_messages(folder / f"{name}_train.csv", labelled=True)
        corpus, stemmer = Corpus.from_texts(messages.texts), Stemmer([name[-2:]])
        texts = [f" {' '.join(split_words(text))} " for text in messages.texts]
        index, truth, written, inflected = index_words(corpus.words, stemmer), [], [], []
        for category, keywords in read_keywords(folder / f"{name}_keywords.csv").items():
            truth += labels_of(messages, category).tolist()
            written += [any(f" {' '.join(each.words)} " in text for each in keywords) for text in texts]
            inflected += KeywordMatcher(keywords, stemmer, index).matches(corpus.ids, corpus.offsets).tolist()
        scores = [(precision_score(truth, each), recall_score(truth, each)) for each in (written, inflected)]
        print(f"  {name:9}", *(f"{precision:.2f} / {recall:.2f}" for precision, recall in scores), sep="   ")


def our_build(haiti):
    """A worker's steps: read, number the words, match keywords and score. It has read the training set."""
    normaliser = Normaliser(
        haiti.languages, domain_words=haiti.domain_words, usage=count_usage(haiti.train.texts)
    )
    corpus = Corpus.from_readings(normaliser.read(haiti.train.texts))
    rankers = haiti.fit(corpus, len(corpus)).values()
    numbers = {word: number for number, word in enumerate(corpus.words)}

    def run(texts):
        batch = Corpus.from_readings(normaliser.read(texts))
        ids = np.array([numbers.setdefault(word, len(numbers)) for word in batch.words], np.int32)[batch.ids]
        bag = Corpus(numbers, ids, batch.offsets).bag
        return [model.score(bag, matcher.matches(ids, batch.offsets)) for model, matcher in rankers]

    return run


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def speed(folder, rounds=10):
    settings.configure()  # It closes Django's connections on the way out.
    tune_interpreter()  # As in a worker. It applies to both builds.
    memory = psutil.Process().memory_info().rss
    ready = cpu_seconds(Normaliser(["en"]).read, ["we need watter and a hosptl bedd, plzzz hlep nau"])
    print(
        f"First English message: {ready:.2f} s, {(psutil.Process().memory_info().rss - memory) / 1e6:.0f} MB"
    )
    print("Messages normalised and scored in a second of CPU time: stock, ours, ratio")
    for language in ("en", "ht"):
        haiti = Haiti(folder, language)
        stock_build = StockRanker(
            *(folder / f"haiti/{language}_{name}.csv" for name in ("train", "keywords"))
        )
        builds = stock_build.scores, our_build(haiti)
        texts, seconds = misspell(haiti.dev.texts * rounds, MISSPELT), np.zeros(2)
        for first in range(0, rounds * BATCH, BATCH):
            seconds += [cpu_seconds(build, texts[first : first + BATCH]) for build in builds]
        stock, ours = rounds * BATCH / seconds
        print(f"  {language}, {MISSPELT:.0%} misspelt {stock:6,.0f} {ours:7,.0f} {ours / stock:5.1f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help="default: all")
    options = parser.parse_args()
    # Speed is first, since it times the loading of a dictionary.
    for part in (speed, accuracy, ablation, forms):
        if part.__name__ in options.parts or not options.parts:
            part(options.folder)
