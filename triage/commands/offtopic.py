"""Score how far each reply is from its question."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ingest.tables.table import Table

MAX_THREADS = 4


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("pairs", type=Path, metavar="PAIRS", help="a table with id, prompt and reply")
    parser.add_argument(
        "--train", type=Path, metavar="LABELLED", help="pairs with off_topic, to set the threshold"
    )
    parser.add_argument("--language", help="ISO 639 codes, such as en,sw (default: TRIAGE_LANGUAGES)")
    parser.add_argument("--no-encoder", action="store_true", help="ignore the encoder in the data folder")


def run(options: Namespace) -> None:
    from ingest.tables.writer import write_csv
    from lexicons.languages import language_codes
    from ranking.encoder import installed_encoder
    from ranking.offtopic.detector import THRESHOLD, UNTRAINED, Appraisal, appraise
    from triage.commands._progress import progress_bar
    from triage.environment import DATA_DIR, LANGUAGES

    languages = language_codes(options.language.split(",") if options.language else LANGUAGES)
    pairs = read_pairs(options.pairs)
    ids = pairs.ids()
    labelled = read_pairs(options.train, "off_topic") if options.train else None
    labels = [] if labelled is None else labelled.flags("off_topic")
    encoder = (
        None if options.no_encoder else installed_encoder(DATA_DIR, min(os.cpu_count() or 1, MAX_THREADS))
    )

    def appraised(table: "Table") -> Appraisal:
        with progress_bar(f"Reading {len(table):,} replies"):
            return appraise(table.column("prompt"), table.column("reply"), languages, encoder)

    calibration = UNTRAINED if labelled is None else appraised(labelled).fit(labels)
    scores = appraised(pairs).scores(calibration).round(6)
    rows = ((id_, f"{score:.6f}", int(score > THRESHOLD)) for id_, score in zip(ids, scores, strict=True))
    write_csv(sys.stdout, ("id", "score", "off_topic"), rows)


def read_pairs(path: Path, *more_columns: str) -> "Table":
    from ingest.tables.reader import read_table

    table = read_table(path, required=("prompt", "reply", *more_columns), optional=("id",))
    for index, prompt in enumerate(table.column("prompt")):
        if not prompt.strip():
            raise table.error(index, "the prompt is empty")
    return table
