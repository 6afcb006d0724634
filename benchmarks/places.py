"""Precision, recall and speed of the place finder: python -m benchmarks.places DATA_FOLDER

The labels are model-labelled: every commune and department that a message of haiti/ht_dev.csv names.
The `studied` sample is two random draws of 300; its errors shaped the finder. The `unseen` sample is
`random.Random(112).sample(other_rows, 300)`, and is the one to report.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import regex
from rapidfuzz import fuzz, process

from ingest.tables.reader import read_table
from lexicons.place_words import common_words
from lexicons.places import PlaceFinder, Spelling
from lexicons.words import split_words

LABELS = Path(__file__).parent / "data" / "haiti_places_model_labelled.csv"
Find = Callable[[str], int | None]


def exact_names(spellings: list[Spelling]) -> Find:
    """One regular expression over folded text, longest name first."""
    places = {" ".join(split_words(spelling.name)): spelling.place for spelling in spellings}
    pattern = regex.compile(r"\b\L<names>\b", names=places)
    return lambda text: places[found[0]] if (found := pattern.search(" ".join(split_words(text)))) else None


def fuzzy_names(spellings: list[Spelling]) -> Find:
    """RapidFuzz's best name for any run of one to three words."""
    names = [" ".join(split_words(spelling.name)) for spelling in spellings]

    def find(text: str) -> int | None:
        words = split_words(text)
        runs = [" ".join(words[at : at + size]) for size in (3, 2, 1) for at in range(len(words))]
        scores = process.cdist(runs or [""], names, scorer=fuzz.ratio, score_cutoff=88)
        return spellings[scores.argmax() % len(names)].place if scores.any() else None

    return find


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", choices=["unseen", "studied"], default="unseen")
    options = parser.parse_args()
    folder = options.data
    gazetteer = [row for row in read_table(folder / "places/places.csv", ()) if row["country"] == "HT"]
    index = {row["pcode"]: at for at, row in enumerate(gazetteer)}
    parents = {index[row["pcode"]]: index.get(row["parent_pcode"]) for row in gazetteer}
    spellings = [
        Spelling(index[row["pcode"]], row[column])
        for row in gazetteer
        for column in ("name", "name_en", "name_ht")
        if row[column]
    ]
    texts = {row["id"]: row["text"] for row in read_table(folder / "haiti/ht_dev.csv", ("id", "text"))}
    labels = [
        (texts[row["id"]], {index[pcode] for pcode in row["pcodes"].split(";") if pcode})
        for row in read_table(LABELS, ())
        if row["sample"] == options.sample
    ]
    stream = read_table(folder / "haiti/ht_train.csv").column("text")
    common_words()

    placed = sum(bool(places) for _, places in labels)
    print(f"{len(labels)} messages, {placed} of which name a place.\n")
    print(
        "| Method | Precision | Recall | Messages a second, first pass | Second pass |\n|---|---|---|---|---|"
    )
    methods = {
        "Ours": PlaceFinder(spellings, parents).find,
        "Exact names": exact_names(spellings),
        "RapidFuzz": fuzzy_names(spellings),
    }
    for name, find in methods.items():
        speeds = []
        for _ in range(2):
            started = time.process_time()
            for text in stream:
                find(text)
            speeds.append(f"{round(len(stream) / (time.process_time() - started), -2):,.0f}")
        answers = [(answer, places) for text, places in labels if (answer := find(text)) is not None]
        right = sum(answer in places for answer, places in answers)
        precision, recall = f"{right / len(answers):.2f} ({right}/{len(answers)})", f"{right / placed:.2f}"
        print(f"| {name} | {precision} | {recall} ({right}/{placed}) | {' | '.join(speeds)} |")


if __name__ == "__main__":
    main()
