"""How much the screen holds: python -m benchmarks.screen DATA_FOLDER [--tuning] [--live]

The encoder is the one in TRIAGE_DATA_DIR, if there is one.
"""

import argparse
import csv
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.main_job import seconds_to_queue
from lexicons.screening import KINDS, ORDINARY, SCREEN_LANGUAGES
from ranking.screen.screen import Screen
from tests.support.harness import Deployment, wait_until
from triage.commands.screen import decide, load_screen
from triage.environment import DATA_DIR

BLIND = Path(__file__).parent / "data" / "screen_test_model_written.csv"


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def texts_of(rows, **wanted):
    return [row["text"] for row in rows if all(row[name] in values for name, values in wanted.items())]


def text_sets(data, split):
    """Each has a name, the line's languages, and its texts. The blind sentences are no part of tuning."""
    if split == "dev":
        blind = read(BLIND)
        for code in SCREEN_LANGUAGES:
            yield f"Reports, {code}", ["en", code], texts_of(blind, language=[code], kind=KINDS)
        yield "Forum posts, model-written", ["en"], texts_of(blind, kind=["forum"])
        yield "Ordinary, model-written", SCREEN_LANGUAGES, texts_of(blind, kind=[ORDINARY])
    yield "Haiti SMS, English", ["en"], texts_of(read(data / f"haiti/en_{split}.csv"))
    yield "Haiti SMS, Kreyòl", ["ht", "fr"], texts_of(read(data / f"haiti/ht_{split}.csv"))
    yield "Crisis tweets", ["en"], texts_of(read(data / f"urgency/{split}.csv"))[:8000]
    yield "Chat about computers", ["en"], texts_of(read(data / f"chat/{split}.csv"))[:3000]
    for code in ("sw", "ha", "so", "am"):
        yield f"Headlines, {code}", ["en", code], texts_of(read(data / f"news/{code}_{split}.csv"))
    tweets = read(data / "other_languages/tweets.csv")
    for language in sorted({row["language"] for row in tweets}):
        yield f"Tweets, {language}", ["en", "sw", "ar"], texts_of(tweets, language=[language])
    yield "Personal SMS, Singapore", ["en"], [row["raw"] for row in read(data / "normalisation/sms.csv")]


def held_share(texts, languages, screen):
    return np.mean([bool(kind) for _score, kind in decide(texts, list(dict.fromkeys(languages)), screen)])


def live_delays(data, with_encoder):
    """From a post to its queue, at rest and then while an import is being screened."""
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as site:
        admin, gateway = site.add_user("admin", "admin"), site.add_gateway("line")
        if with_encoder:
            shutil.copytree(DATA_DIR / "encoder", Path(folder, "data/encoder"))
        site.serve()
        lists = {"names": ["Water", *KINDS.values()], "languages": ["en"], "cleared": ["admin"]}
        site.http.post("/api/v1/starter-lists/", json=lists, headers=admin).raise_for_status()
        delays = {"first message": [seconds_to_queue(site, gateway, admin, 0)]}
        state = "in_use" if with_encoder else "absent"
        wait_until(lambda: site.http.get("/api/v1/screen/encoder/", headers=admin).json()["state"] == state)
        site.settle()
        delays["at rest"] = [seconds_to_queue(site, gateway, admin, number) for number in range(1, 11)]
        importing = site.launch("manage.py", "import_messages", data / "urgency/train.csv")
        wait_until(lambda: site.http.get("/healthz").json()["pending"] > 1000)
        delays["during an import"] = [
            seconds_to_queue(site, gateway, admin, number) for number in range(11, 21)
        ]
        importing.kill()
        return delays, site.memory_megabytes()[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="use the train files, and no blind sentence")
    parser.add_argument("--live", action="store_true", help="time a running server instead")
    options = parser.parse_args()
    data, screen = options.data.absolute(), load_screen(with_encoder=True)
    screens = {"words": Screen(screen.by_words)} | ({"encoder": screen} if screen.encoder else {})
    if options.live:
        for name in screens:
            delays, megabytes = live_delays(data, name == "encoder")
            for when, seconds in delays.items():
                print(
                    f"{name}, {when}: {statistics.median(seconds):.2f} s median, {max(seconds):.2f} s worst"
                )
            print(f"{name}: {megabytes:.0f} MB, proportional")
        return
    print(f"{'Held':30}{'texts':>7}", *(f"{name:>8}" for name in screens))
    for name, languages, texts in text_sets(data, "train" if options.tuning else "dev"):
        print(
            f"{name:30}{len(texts):7}",
            *(f"{held_share(texts, languages, each):8.1%}" for each in screens.values()),
        )
    texts = texts_of(read(data / "haiti/en_train.csv"))
    for name, each in screens.items():
        started = time.perf_counter()
        each.probabilities(texts)
        print(f"{name}: {len(texts) / (time.perf_counter() - started):,.0f} SMS a second")


if __name__ == "__main__":
    main()
