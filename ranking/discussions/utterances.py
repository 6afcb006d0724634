"""One line of a discussion."""

from typing import NamedTuple


class Utterance(NamedTuple):
    id: str
    speaker: str
    text: str
    seconds: float | None = None  # On any clock: only the differences count.
    reply_to: tuple[str, ...] = ()  # Ids. Its own id starts a thread; none means "work it out".
