"""Labelled messages, as an experiment takes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lexicons.errors import InputError
from ranking.lab.settings import MAX_MESSAGES

NO, YES = YES_OR_NO = ("no", "yes")
MAX_CLASSES = 20
FEWEST_MESSAGES = 20


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]
    labels: Sequence[str] = ()  # Messages that are to be predicted have none.
    senders: Sequence[str] = ()  # Anything that is equal for one sender's messages; "" if unknown.
    copies: Sequence[str] = ()  # Likewise for near-copies. Exact repeats are found without it.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)


def require_filled(heading: str, cells: Sequence[str]) -> None:
    if not any(cells):
        raise InputError(f"The column “{heading}” is empty. Fill it, or choose another.")


def classes_of(labels: Sequence[str]) -> list[str]:
    """In alphabetical order, so that no comes before yes."""
    classes = sorted(set(labels))
    if not FEWEST_MESSAGES <= len(labels) <= MAX_MESSAGES:
        raise InputError(
            f"An experiment needs from {FEWEST_MESSAGES} to {MAX_MESSAGES:,} labelled messages; "
            f"there are {len(labels):,}."
        )
    if len(classes) < 2:
        raise InputError("All the messages have the same label, so there is nothing to tell apart.")
    if len(classes) > MAX_CLASSES:
        raise InputError(f"There are more than {MAX_CLASSES} different labels. Name one label to look for.")
    return classes
