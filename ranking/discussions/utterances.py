"""One line of a discussion."""

from typing import NamedTuple


class Utterance(NamedTuple):
    id: str
    speaker: str
    text: str
    seconds: float | None = None  # Any clock will do, since only differences count.
    # The parents' ids. Its own id starts a thread. If empty, the parent is inferred.
    reply_to: tuple[str, ...] = ()
