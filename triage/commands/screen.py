"""Say which messages in a file would be hidden from ordinary staff.

Prints CSV: id, score, held, kind. It decides as a new installation with the restricted starter lists would.
"""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ranking.screen.screen import Screen

BLOCK = 5000  # Messages judged at once, which bounds the working arrays.
MAX_THREADS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("messages", metavar="MESSAGES", help="a table with a `text` column")
    parser.add_argument(
        "--language", help="ISO 639 codes for keywords and spelling, as in en,sw (default: TRIAGE_LANGUAGES)"
    )
    parser.add_argument("--no-encoder", action="store_true", help="ignore the encoder in the data folder")


def run(options: argparse.Namespace) -> None:
    from ingest.tables.kinds import read_messages
    from ingest.tables.writer import write_csv
    from lexicons.languages import language_codes
    from triage.environment import LANGUAGES

    languages = language_codes(options.language or LANGUAGES)
    messages = read_messages(options.messages)
    decisions = decide(messages.texts, languages, load_screen(with_encoder=not options.no_encoder))
    rows = (
        (id_, f"{score:.6f}", int(bool(kind)), kind)
        for id_, (score, kind) in zip(messages.ids, decisions, strict=True)
    )
    write_csv(sys.stdout, ["id", "score", "held", "kind"], rows)


def load_screen(*, with_encoder: bool) -> "Screen":
    from lexicons.errors import InputError
    from ranking.encoder import installed_encoder
    from ranking.screen.screen import Screen, fit_meanings, shipped_model
    from triage.commands._progress import progress_bar
    from triage.environment import DATA_DIR

    try:
        encoder = installed_encoder(DATA_DIR, min(os.cpu_count() or 1, MAX_THREADS)) if with_encoder else None
    except InputError as error:
        print(f"{error} The screen works by words alone.", file=sys.stderr)
        encoder = None
    if encoder is None:
        return Screen(shipped_model())
    with progress_bar("Reading the examples with the sentence encoder"):
        return Screen(shipped_model(), fit_meanings(encoder), encoder)


def decide(texts: Sequence[str], languages: Sequence[str], screen: "Screen") -> Iterator[tuple[float, str]]:
    """Each text's score, and the kind that holds it or "". A keyword's hold scores 1."""
    from lexicons.normaliser import Normaliser
    from lexicons.numbers import mask_numbers
    from lexicons.screening import KINDS
    from lexicons.starters import starter_lists
    from lexicons.stems import Stemmer
    from lexicons.urgency_cues import cue_words
    from ranking.screen.budget import DEFAULT_BUDGET, threshold_for
    from ranking.screen.rules import Rules

    keywords = {
        starter.kind: starter.keywords_in(languages) for starter in starter_lists() if starter.restricted
    }
    rules = Rules(
        keywords,
        Stemmer(languages),
        lambda: screen,
        {kind: kind for kind in KINDS},
        threshold_for(DEFAULT_BUDGET),
    )
    listed = [keyword.text for each in keywords.values() for keyword in each]
    normaliser = Normaliser(languages, domain_words=[*listed, *cue_words(languages)])
    for start in range(0, len(texts), BLOCK):
        masked = [mask_numbers(text) for text in texts[start : start + BLOCK]]
        judgement = rules.judge(masked, normaliser.read(masked))
        holds = {hold.row: hold for hold in reversed(judgement.holds)}
        for row, score in enumerate(judgement.scores.tolist()):
            hold = holds.get(row)
            yield (1.0 if hold and hold.cause == "keyword" else score), str(hold.target) if hold else ""
