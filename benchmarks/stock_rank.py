"""`rank --top 100` from stock parts: symspellpy for each word, and a pipeline for each category.

python -m benchmarks.stock_rank MESSAGES LABELLED
"""

import csv
import re
import sys
from importlib.resources import files
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from symspellpy import SymSpell, Verbosity


def english_speller():
    speller = SymSpell(max_dictionary_edit_distance=2)
    speller.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)
    return speller


def corrected(speller, text):
    words = re.findall(r"\w+", text.lower())
    return " ".join(speller.lookup(word, Verbosity.TOP, 2, include_unknown=True)[0].term for word in words)


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def main():
    messages, train = map(rows_of, sys.argv[1:])
    speller, writer = english_speller(), csv.writer(sys.stdout)
    texts, train_texts = ([corrected(speller, row["text"]) for row in rows] for rows in (messages, train))
    labels = [row["categories"].split(";") for row in train]
    for name in sorted({name for listed in labels for name in listed if name}):
        pipeline = make_pipeline(CountVectorizer(), MultinomialNB())
        scores = pipeline.fit(train_texts, [name in listed for listed in labels]).predict_proba(texts)[:, 1]
        for rank, row in enumerate((-scores).argsort()[:100], 1):
            writer.writerow(
                [name, rank, messages[row].get("id", row + 1), scores[row], messages[row]["text"]]
            )


if __name__ == "__main__":
    main()
