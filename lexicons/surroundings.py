"""Uses capitals and punctuation, which folding drops, to decide whether a word may be corrected."""

import re

from lexicons.words import split_as_typed

_APOSTROPHES = ("'", "’", "`", "´", "ʼ")
_JOINERS = ("-", "/", "&", "*", ":", "+", *_APOSTROPHES)
ABBREVIATION_GAPS = frozenset(["", " ", "/", "-", ".", "&", *_APOSTROPHES])  # between the parts of `h/c`
_DOMAINS = r"(?:com|org|net|gov|int|info|ly)\b"
# Each choice starts with one fixed character, which lets the search skip all others.
_LINK_HINT = re.compile(rf"@|#|_|://|\.(?i:(?<=www\.)|{_DOMAINS})")
_LINK = re.compile(
    rf"[@#]\w+|\b(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]*(?:@[\w.-]+|_\w*|\.{_DOMAINS}\S*)", re.IGNORECASE
)
_SENTENCE_ENDS = frozenset(".!?\n")
_SHORT_TEXT = 1_000


class Surroundings:
    """One message. A word is given by its place in `words`, which is `split_words(text)`."""

    __slots__ = ("_is_all_capitals", "_linked", "_pieces", "_text", "words")

    def __init__(self, text: str, words: list[str]) -> None:
        self.words = words
        self._text = f" {text} "
        self._pieces: list[str] = []
        self._is_all_capitals: bool | None = None

    def is_plain(self, at: int) -> bool:
        """A quick test for the usual case: the word occurs once, in lower case, and by itself."""
        word, text = self.words[at], self._text
        if len(text) > _SHORT_TEXT:
            return False
        is_alone = f" {word} " in text or (len(word) > 3 and (f" {word}. " in text or f" {word}, " in text))
        return is_alone and self.words.count(word) == 1

    def is_free(self, start: int, stop: int) -> bool:
        """Whether the words stand by themselves, and not in a link, a contraction, initials or a code."""
        if stop - start == 1 and self.is_plain(start):
            return True
        pieces = self._pieces or self._split_text()
        if start in self._linked or stop - 1 in self._linked:
            return False
        if stop - start > 1:
            return ABBREVIATION_GAPS.issuperset(pieces[2 * start + 2 : 2 * stop : 2])
        before, typed, after = pieces[2 * start : 2 * start + 3]
        previous = self.words[start - 1] if start else ""
        following = self.words[stop] if stop < len(self.words) else ""
        if following and after in _APOSTROPHES:
            return typed in "uU" and following in ("re", "ll", "ve", "d")
        if len(typed) > 3 and typed.isalpha():
            return True
        if (
            (previous and before in _JOINERS)
            or (following and after in _JOINERS)
            or before.endswith(("$", ":", ";", "="))
        ):
            return False
        if typed.isdigit():
            return after == " " and not (before in (".", ",") and previous.isdigit())
        is_initial = (after == "." and len(following) == 1) or (before == "." and len(previous) == 1)
        return len(typed) > 1 or not is_initial

    def is_capitalised(self, at: int) -> bool:
        """Whether a word has a capital, in a message that is not written in capitals."""
        if self.is_plain(at) or not (self._pieces or self._split_text())[2 * at + 1][0].isupper():
            return False
        if self._is_all_capitals is None:
            self._is_all_capitals = sum(map(str.isupper, self._pieces[1::2])) > 0.6 * len(self.words)
        return not self._is_all_capitals

    def is_like_a_name(self, at: int) -> bool:
        """Whether a word has capitals that the start of a sentence does not explain."""
        if not self.is_capitalised(at):
            return False
        gap, typed = self._pieces[2 * at : 2 * at + 2]
        return typed[1:].isupper() or (at > 0 and _SENTENCE_ENDS.isdisjoint(gap))

    def _split_text(self) -> list[str]:
        self._pieces = split_as_typed(self._text)
        self._linked = self._words_in_links() if _LINK_HINT.search(self._text) else set()
        return self._pieces

    def _words_in_links(self) -> set[int]:
        marked = bytearray(len(self._text))
        for link in _LINK.finditer(self._text):
            marked[link.start() : link.end()] = b"\1" * len(link[0])
        inside, position = set(), 0
        for number, piece in enumerate(self._pieces):
            if number % 2 and marked[position]:
                inside.add(number // 2)
            position += len(piece)
        return inside
