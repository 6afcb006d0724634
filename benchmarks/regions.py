"""Quality and speed of discussion analysis: python -m benchmarks.regions DATA [--split train]"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.fit_reply_links import LEXICON, load, quieter, without_names
from lexicons.words import split_words
from ranking.discussions.analysis import DEFAULT_LENGTH, analyse
from ranking.discussions.bands import earlier, empty_band, nearest, shared_terms
from ranking.discussions.evidence import ParsedChat
from ranking.discussions.graph import by_distance, chained, collaboration, connections, with_cues
from ranking.discussions.links import given_parents, reply_probabilities, with_given
from ranking.discussions.regions import region_scores


def text_graphs(chat):
    words = [split_words(text) for text in chat.texts]
    common = shared_terms(words, by_rarity=False)
    stems = by_distance(shared_terms([LEXICON.stemmer.stems(line) for line in words]))
    probabilities = reply_probabilities(chat)
    return {
        "Region length alone": by_distance(np.ones_like(common)),
        "1. Common words": common,
        "2. + distance": by_distance(common),
        "3. + rarity": by_distance(shared_terms(words)),
        "4. + stems": stems,
        "5. + speech acts and argument cues": with_cues(stems, chat),
        "Ours: 5, each line's edges totalling one": with_cues(stems / (stems.sum(axis=0) + 1e-3), chat),
        "Ours: + synonyms, names, inferred links": connections(chat, probabilities),
        "Ours as shipped (different speakers only)": collaboration(chat, probabilities),
    }


def correlations(chats, max_length):
    """Pearson's r in each chat, over the regions inside its annotated stretch; then the mean of the chats."""
    results = {}
    for lines in chats:
        chat, given = ParsedChat(lines, LEXICON), given_parents(lines)
        annotated = slice(min(given), max(given) + 1)
        links = chained(with_given(empty_band(len(lines)), given))
        for name, graph in text_graphs(chat).items():
            reference = links * ~chat.same_speaker() if "different speakers" in name else links
            pair = np.array(
                [region_scores(band[:, annotated], max_length)[1:] for band in (reference, graph)]
            )
            real = ~np.isnan(pair[0])
            equal = [pearson(*pair[:, row, real[row]]) for row in range(min(len(real), DEFAULT_LENGTH - 1))]
            results.setdefault(name, []).append([pearson(*pair[:, real]), np.mean(equal)])
    return {name: np.mean(values, axis=0) for name, values in results.items()}


def pearson(first, second):
    return np.corrcoef(first, second)[0, 1] if min(first.std(), second.std()) > 1e-6 else 0.0


def previous_line(lines):
    return [max(at - 1, 0) for at in range(len(lines))]


def name_rules(lines):
    """The last line of whoever is named; else the last by or to the speaker; else a new thread."""
    chat = ParsedChat(lines, LEXICON)
    named = nearest(chat.names_earlier_speaker()).argmax(axis=0)
    to_speaker = earlier(chat.named[0], -1) == chat.speaker
    own = nearest(chat.same_speaker() | to_speaker).argmax(axis=0)
    return np.arange(len(lines)) - np.where(named > 0, named, own)


def inferred(lines):
    return [link.parent for link in analyse([line._replace(reply_to=()) for line in lines]).links]


def link_accuracy(chats, method):
    pairs = [(line, lines[at]) for lines in chats for line, at in zip(lines, method(lines), strict=True)]
    return np.mean([parent.id in line.reply_to for line, parent in pairs if line.reply_to])


def time_command(chats, count):
    """The whole command, start-up included, on one chat of `count` lines without explicit links."""
    lines = islice(cycle(line for chat in chats for line in chat), count)
    with tempfile.NamedTemporaryFile("w", suffix=".csv", encoding="utf-8", newline="") as file:
        rows = [
            (at, time.strftime("%H:%M", time.gmtime(line.seconds)), line.speaker, line.text)
            for at, line in enumerate(lines)
        ]
        csv.writer(file).writerows([("id", "time", "speaker", "text"), *rows])
        file.flush()
        started = time.perf_counter()
        command = [sys.executable, Path(__file__).parents[1] / "manage.py", "regions", file.name, "--json"]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("The command failed.")
    cpu, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{count:,} lines: {time.perf_counter() - started:.2f} s, {cpu:.2f} s of CPU, {megabytes:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--no-timings", action="store_true")
    options = parser.parse_args()
    chats = load(options.data / "chat" / f"{options.split}.csv")

    print(f"{'Pearson correlation':44}{'any length':>12}{f'up to {DEFAULT_LENGTH}':>12}{'equal length':>14}")
    unlimited = correlations(chats, max(map(len, chats)))
    for name, (limited, equal) in correlations(chats, DEFAULT_LENGTH).items():
        print(f"{name:44}{unlimited[name][0]:12.3f}{limited:12.3f}{equal:14.3f}")
    print(f"\n{'Right parent':44}{'as written':>12}{'no names':>12}{'and quieter':>12}")
    unnamed = [without_names(lines) for lines in chats]
    forms = (chats, unnamed, [part for lines in unnamed for part in quieter(lines)])
    for method in (previous_line, name_rules, inferred):
        print(f"{method.__name__:44}" + "".join(f"{link_accuracy(form, method):12.1%}" for form in forms))
    for count in () if options.no_timings else (400, 50_000):
        time_command(chats, count)


if __name__ == "__main__":
    main()
