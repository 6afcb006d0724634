"""What a message says as written, and how it is read after correction."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lexicons.words import split_words, word_spans


class Change(NamedTuple):
    """`written[start:stop]` is read as `words`, which are spelt for people: `don't`, `école`."""

    start: int
    stop: int
    words: Sequence[str]


class Reading(NamedTuple):
    """A message's folded words before and after its changes, which are in order and do not overlap."""

    written: list[str]
    read: list[str]
    changes: list[Change]

    @classmethod
    def of(cls, written: list[str], changes: Sequence[Change]) -> "Reading":
        read = list(written)
        for start, stop, words in reversed(changes):
            read[start:stop] = folded_words(words)
        return cls(written, read, list(changes))

    def sequence(self) -> list[str]:
        """The words to store. Both versions are kept, so a correction never removes a match."""
        return [*self.written, "", *self.read] if self.changes else self.written


def folded_words(words: Sequence[str]) -> list[str]:
    """A change's words as they are matched and scored."""
    return split_words(" ".join(words))


def corrected_text(text: str, changes: Iterable[Change]) -> str:
    """The text with the changes applied, and the rest as sent."""
    spans = word_spans(text) if changes else []
    pieces, done = [], 0
    for start, stop, words in changes:
        begin, end = spans[start].start, spans[stop - 1].end
        pieces += [text[done:begin], _in_case_of(text[begin:end], " ".join(words), text)]
        done = end
    return "".join([*pieces, text[done:]])


def _in_case_of(typed: str, replacement: str, text: str) -> str:
    if typed.isupper() and text.isupper():
        return replacement.upper()
    return replacement[:1].upper() + replacement[1:] if typed[0].isupper() else replacement
