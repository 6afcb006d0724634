"""Words and phrases that raise or lower a message's urgency, in every language that we have lists for.

All the lists apply to every message, since a person in danger may write in any language.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from lexicons.cue_finder import Cue, CueFinder, cues_in, read_cue_file
from lexicons.stems import Stemmer

_FOLDER = Path(__file__).parent / "data" / "urgency"
CUE_LANGUAGES = tuple(sorted(file.stem for file in _FOLDER.glob("*.txt")))

# What one cue of each group adds to the log-odds, before anything is learnt.
GROUPS = {
    "self_harm": 3.0,
    "sexual_violence": 3.0,
    "child_alone": 3.0,
    "trapped": 2.6,
    "life": 2.6,
    "threat": 2.6,
    "rescue": 2.6,
    "plea": 1.0,
    "need": 0.5,
    "hunger": 0.9,
    "injury": 0.9,
    "illness": 1.0,
    "death": 0.2,
    "missing": 0.7,
    "violence": 0.2,
    "worsening": 0.6,
    "warning": 0.7,
    "instruction": 0.5,
    "contact": 0.5,
    "supplies": 0.5,
    "damage": 0.3,
    "hazard": 0.1,
    "severity": 0.1,
    "urgent": 0.9,
    "time": 0.4,
    "vulnerable": 0.3,
    "report": 0.6,
    "location": 0.5,
    "forecast": 0.3,
    "outage": 0.7,
    "responders": 0.5,
    "at_large": 0.6,
    "first_report": 0.6,
    "affected": 0.3,
    "bearing": 0.4,
    "thanks": -0.6,
    "sympathy": -1.2,
    "chatter": -0.9,
    "comment": -0.5,
    "enquiry": -0.6,
    "over": -0.6,
    "giving": -0.6,
    "aftermath": -0.3,
    "dispute": -0.9,
    "promotion": -0.5,
    "musing": -0.5,
}
ALWAYS_URGENT = ("self_harm", "sexual_violence", "child_alone")


def read_cues(language: str) -> dict[str, list[str]]:
    """One language's cues by group, as its file writes them."""
    return read_cue_file(_FOLDER / f"{language}.txt")


def cue_words(languages: Iterable[str]) -> list[str]:
    """The words of the graver cues, for spelling correction to prefer: `bleding` is `bleeding`."""
    grave = [
        cue
        for language in sorted(set(languages).intersection(CUE_LANGUAGES))
        for group, cues in read_cues(language).items()
        if group in GROUPS and GROUPS[group] >= 0.9
        for cue in cues
    ]
    options = " ".join(grave).replace("/", " ").split()
    return sorted({option for option in options if option.isalpha() and len(option) > 3})


@cache
def cue_finder() -> CueFinder:
    return urgency_finder(cues_in(_FOLDER / f"{language}.txt" for language in CUE_LANGUAGES))


def urgency_finder(cues: Sequence[Cue | tuple[str, str]]) -> CueFinder:
    return CueFinder(cues, list(GROUPS), Stemmer([]).stem)
