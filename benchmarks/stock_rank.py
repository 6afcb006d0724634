"""`rank --top 100 --train` as a good engineer would build it from symspellpy and scikit-learn.

It looks each distinct word up once, vectorises each message once, and sorts only the best hundred.

python -m benchmarks.stock_rank MESSAGES LABELLED KEYWORDS
"""

import csv
import re
import sys
from collections import defaultdict
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from symspellpy import SymSpell, Verbosity

TOP = 100


class StockRanker:
    """Keyword matches first, and then naive Bayes on the corrected words."""

    def __init__(self, train_path, keywords_path):
        speller = SymSpell()
        speller.load_dictionary(files("symspellpy") / "frequency_dictionary_en_82_765.txt", 0, 1)
        self.spelling = cache(lambda word: speller.lookup(word, Verbosity.TOP, include_unknown=True)[0].term)
        self.split = re.compile(r"\w+").findall

        texts, cells = columns_of(train_path, "text", "categories")
        keywords = defaultdict(list)
        for name, keyword in zip(*columns_of(keywords_path, "category", "keyword"), strict=True):
            keywords[name].append(keyword)
        # A word that no model knows needs no column.
        self.vectoriser = CountVectorizer(analyzer=self.words_of)
        counts = self.vectoriser.fit_transform(texts)
        vocabulary, labels = self.vectoriser.get_feature_names_out(), [cell.split(";") for cell in cells]
        self.categories = {
            name: (
                MultinomialNB().fit(counts, [name in each for each in labels]),
                np.isin(vocabulary, listed),
            )
            for name, listed in keywords.items()
        }

    def words_of(self, text):
        return map(self.spelling, self.split(text.lower()))

    def scores(self, texts):
        """By category: each text's probability, plus 1 for a keyword match."""
        counts = self.vectoriser.transform(texts).astype(float)
        return {
            name: 1 / (1 + np.exp(-log_odds(model, counts).clip(-30, 30))) + (counts @ is_keyword > 0)
            for name, (model, is_keyword) in self.categories.items()
        }


def log_odds(model, counts):
    """Several times as quick as `predict_proba`."""
    return counts @ np.diff(model.feature_log_prob_, axis=0)[0] + np.diff(model.class_log_prior_)


def columns_of(path, *names):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    return [[row[at] for row in rows] for at in map(header.index, names)]


def main():
    messages_path, train_path, keywords_path = sys.argv[1:]
    ids, texts = columns_of(messages_path, "id", "text")
    writer = csv.writer(sys.stdout)
    for name, scores in StockRanker(train_path, keywords_path).scores(texts).items():
        best = np.argpartition(-scores, min(TOP, len(scores) - 1))[:TOP]
        for rank, row in enumerate(best[np.argsort(-scores[best])], 1):
            writer.writerow([name, rank, ids[row], f"{scores[row]:.6f}", texts[row]])


if __name__ == "__main__":
    main()
