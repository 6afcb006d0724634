"""What the screen for sensitive reports starts from: model-written example sentences and cues."""

import csv
import hashlib
from functools import cache
from pathlib import Path

from lexicons.cue_finder import CueFinder, cues_in, read_cue_file
from lexicons.grammar import grammars_version
from lexicons.stems import without_article

# All of them apply to every message, since a person in danger writes in whichever language comes first.
SCREEN_LANGUAGES = ("en", "fr", "es", "ar", "sw", "ht")
ORDINARY = "none"
# Each kind of report, and the name of its starter list.
KINDS = {
    "abuse": "Abuse",
    "children": "Violence against children",
    "self-harm": "Self-harm",
    "exploitation": "Exploitation by aid staff",
    "fraud": "Fraud",
}
_FOLDER = Path(__file__).parent / "data" / "screen"


def shipped_examples() -> list[tuple[str, str]]:
    """Each sentence with its kind, or with ORDINARY if it must not be held."""
    examples = []
    for language in SCREEN_LANGUAGES:
        with (_FOLDER / f"{language}.csv").open(encoding="utf-8", newline="") as file:
            examples += [(row["text"], row["kind"]) for row in csv.DictReader(file)]
    return examples


@cache
def shipped_version() -> str:
    """Changes with any of the files, since a screen cannot be used with cues that it was not fitted on."""
    files = b"".join(file.read_bytes() for file in sorted(_FOLDER.iterdir()))
    return hashlib.sha256(files + grammars_version().encode()).hexdigest()


@cache
def part_finder() -> CueFinder:
    """Finds the parts of a report, such as a partner, a blow or a demand. All languages share the groups."""
    files = [_FOLDER / f"{language}.txt" for language in SCREEN_LANGUAGES]
    # These lists spell out their own forms. With a grammar's too, the screen holds fewer reports.
    as_written = [(cue.group, cue.text) for cue in cues_in(files)]
    return CueFinder(as_written, list(read_cue_file(files[0])), without_article)
