"""Language detection: python -m benchmarks.languages DATA_FOLDER [--tuning] [--pipeline]"""

import argparse
import csv
import re
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

from lexicons import language_detection
from lexicons.language_detection import Detector
from lexicons.words import word_set
from tests.support.harness import Deployment

LINE = ["ht", "en", "sw", "ha", "so"]
# The "Kreyòl" file has the SMS as they were sent, and many are French or English. These common words
# tell which, without asking the detector. The three lists share no word.
COMMON_WORDS = {
    "ht": word_set("mwen nou yo li nan ak pou pa ap gen yon ki ka se sa nap poko eske tanpri bezwen mesi"),
    "fr": word_set("je nous vous les des est et pour dans une du sur avec pas que qui suis au il ce"),
    "en": word_set("the we is are to of and you for need have my please in not help"),
}
TAGS = re.compile(r"https?://\S+|[@#]\w+")


def column(path, name="text", **wanted):
    with path.open(encoding="utf-8", newline="") as file:
        return [row[name] for row in csv.DictReader(file) if wanted.items() <= row.items()]


def long_enough(texts):
    """Five words or more. Links, user names, tags and numbers are no words."""
    return [text for text in texts if sum(any(map(str.isalpha, w)) for w in TAGS.sub("", text).split()) >= 5]


def sent_in(text):
    """Kreyòl, unless the text has more common words of another language."""
    words = word_set(text)
    return max(COMMON_WORDS, key=lambda code: len(words & COMMON_WORDS[code]))


def text_sets(data, split):
    """Each has a name, its language and its texts. A file without a split gives every other row."""
    half = slice(split == "dev", None, 2)
    tweets = data / "other_languages/tweets.csv"
    as_sent = column(data / f"haiti/ht_{split}.csv")
    sets = [
        ("Haiti SMS in Kreyòl", "ht", [text for text in as_sent if sent_in(text) == "ht"]),
        ("Haiti SMS, translated", "en", column(data / f"haiti/en_{split}.csv")),
        ("Personal SMS, Singapore", "en", column(data / "normalisation/sms.csv", "raw")[half]),
        ("English tweets", "en", column(data / "normalisation/tweets.csv", "raw")[half]),
        ("Swahili headlines", "sw", column(data / f"news/sw_{split}.csv")),
        ("Swahili tweets", "sw", column(tweets, language="swa")[half]),
        ("Hausa headlines", "ha", column(data / f"news/ha_{split}.csv")),
        ("Hausa tweets", "ha", column(tweets, language="hau")[half]),
        ("Somali headlines", "so", column(data / f"news/so_{split}.csv")),
    ]
    others = [
        ("All Haiti SMS, as if Kreyòl", "ht", as_sent),
        ("Haiti SMS in French", "fr", [text for text in as_sent if sent_in(text) == "fr"]),
        ("Amharic headlines", "am", column(data / f"news/am_{split}.csv")),
        ("Algerian tweets", "ar", column(tweets, language="arq")[half]),
    ]
    return [[(name, code, long_enough(texts)) for name, code, texts in each] for each in (sets, others)]


def shares(detector, code, texts):
    found = [detector.guess(text).language for text in texts]
    right, unknown = found.count(code) / len(found), found.count("") / len(found)
    return right, unknown, 1 - right - unknown


def show(name, count, figures):
    print(f"{name:48}{count:6}", *(f"{abs(share):8.1%}" for share in figures))


def report_accuracy(sets, others):
    detector, by_language = Detector(LINE), defaultdict(list)
    print(f"{'':48}{'texts':>6} {'right':>8} {'unknown':>8} {'wrong':>8}")
    for name, code, texts in sets:
        by_language[code] += texts
        show(name, len(texts), shares(detector, code, texts))

    def show_mean(name):
        figures = [shares(detector, code, texts) for code, texts in by_language.items()]
        show(name, sum(map(len, by_language.values())), map(statistics.mean, zip(*figures, strict=True)))

    show_mean("Mean of the five languages")
    by_language["ht"] = others[0][2]
    show_mean("The same, with all Haiti SMS as if Kreyòl")
    for name, code, texts in others:
        show(name, len(texts), shares(detector, code, texts))
    for name, code, texts in others[1:]:
        show(f"{name}, with {code} on the line", len(texts), shares(Detector([*LINE, code]), code, texts))


def report_learning(sets):
    """Each language in turn is hidden from the model, on a line that also has English."""
    english = sets[2][2]
    for name, code, texts in (sets[0], sets[5], sets[7], sets[8]):
        outsiders = " ".join(each for each in language_detection._OUTSIDERS.split() if each != code)
        for given in (0, 10, 40):
            with patch.object(language_detection, "_OUTSIDERS", outsiders):
                untaught = Detector(["en", "xx"])
                taken = [text for text in texts[40:140] + english[:100] if untaught.guess(text).language]
                detector = Detector(["en", "xx"], {"xx": texts[:given], "en": taken})
            show(f"{name}, learnt from {given}", len(texts[140:]), shares(detector, "xx", texts[140:]))
            show("  English beside it", len(english[100:]), shares(detector, "en", english[100:]))


def resident_megabytes():
    return int(re.search(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def report_cost(texts):
    for line in (["en"], LINE):
        started, before = time.process_time(), resident_megabytes()
        detector = Detector(line)
        loaded, megabytes = time.process_time(), resident_megabytes() - before
        for text in texts:
            detector.guess(text)
        each = (time.process_time() - loaded) / len(texts)
        print(f"{','.join(line)}: loads in {loaded - started:.2f} s and {megabytes:.0f} MB;", end=" ")
        print(f"{each * 1e6:.1f} µs a message")


TIMED_PIPELINE = """
import sys, time
from ingest.intake import Incoming, store
from triage.pipeline import batches, steps
texts, spent = open(sys.argv[1], encoding="utf-8").read().splitlines(), [0.0]
def timed(step):
    def run(batch):
        started = time.process_time()
        step(batch)
        spent[0] += time.process_time() - started
    return run
steps.STEPS[:] = [timed(step) if step.__name__.endswith("_languages") else step for step in steps.STEPS]
store(None, [Incoming(texts[0])])
batches.triage_batch()
store(None, [Incoming(text, f"+25677{number:07}") for number, text in enumerate(texts)])
spent[0], started = 0.0, time.process_time()
while batches.triage_batch():
    pass
whole = time.process_time() - started
print(f"{whole / len(texts) * 1e6:.0f} µs a message, {spent[0] / len(texts) * 1e6:.0f} of them for languages")
"""


def report_pipeline(texts):
    """All the steps for a new message, in an installation without categories, screen or places."""
    for line in ("en", ",".join(LINE)):
        with tempfile.TemporaryDirectory() as folder, Deployment(folder, TRIAGE_LANGUAGES=line) as site:
            Path(folder, "texts").write_text("\n".join(" ".join(text.split()) for text in texts), "utf-8")
            print(f"{line}:", site.script(TIMED_PIPELINE, Path(folder, "texts")), end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the train files")
    parser.add_argument("--pipeline", action="store_true", help="time all the steps for a new message")
    options = parser.parse_args()
    sms = column(options.data / "haiti/ht_train.csv")
    if options.pipeline:
        report_pipeline(sms)
        return
    report_cost(sms)
    sets, others = text_sets(options.data, "train" if options.tuning else "dev")
    report_accuracy(sets, others)
    report_learning(sets)


if __name__ == "__main__":
    main()
