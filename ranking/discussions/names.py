"""Finds speakers in each other's texts, by full name, part of a name, nickname or phone number."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from lexicons.cues import ChatLexicon
from lexicons.fillers import COURTESIES
from lexicons.numbers import ENDING_DIGITS, digits_of, find_numbers, is_number, replace_numbers
from lexicons.words import Span, split_words, word_spans
from ranking.discussions.ordinary_words import EVERYDAY_NAMES, WORK_WORDS
from ranking.discussions.utterances import Utterance

CONTACT = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w|@\u2068[^\u2068\u2069]{1,100}\u2069")
CALLING = re.compile(r"\W{0,3}[:,]")
MAX_NAME_WORDS = 8
MAX_NAMESAKES = 20
SHORTEST_PART = 3
TITLES = {"dr", "mr", "mrs", "ms", "miss", "prof", "mme", "sr", "sra"}
BEFORE_A_NAME = {*TITLES, *COURTESIES, "ask", "tell", "call", "cc"}


class Mention(NamedTuple):
    start: int
    end: int
    speakers: Sequence[int]  # Several where people share a name.
    sure: bool  # False where it may be an ordinary word, as "water" is for "Camp Water Team".


class Roster:
    """The speakers, numbered in order of appearance."""

    def __init__(self, speakers: Iterable[str], fillers: Collection[str]) -> None:
        self.numbers = {name: number for number, name in enumerate(dict.fromkeys(speakers))}
        self._fillers = fillers
        self._whole: dict[str, list[int]] = {}
        self._first: dict[str, list[int]] = {}
        self._parts: dict[str, list[int]] = {}
        self._shortened: dict[str, list[int]] = {}
        self._phones: dict[str, list[int]] = {}
        self._openings: set[str] = set()
        for name, number in self.numbers.items():
            self._add(name, number)

    def _add(self, name: str, number: int) -> None:
        def note(index: dict[str, list[int]], keys: Iterable[str]) -> None:
            for key in set(keys):
                if len(namesakes := index.setdefault(key, [])) < MAX_NAMESAKES:
                    namesakes.append(number)

        note(self._phones, (ending for _, _, ending in _phones_in(name)))
        words = split_words(replace_numbers(name, lambda _: " ", in_words=True))[:MAX_NAME_WORDS]
        if not words:
            return
        untitled = [word for word in words if word not in TITLES] or words
        self._openings.update((words[0], untitled[0]))
        note(self._whole, [" ".join(words), "".join(words), " ".join(untitled)])
        bare = [word.rstrip("0123456789") for word in untitled]
        parts = [word for word in bare if len(word) > 1]
        note(self._first, [word for word in parts[:1] if word not in self._fillers])
        note(self._parts, parts)
        note(self._shortened, [word[:end] for word in parts[:1] for end in range(SHORTEST_PART, len(word))])

    def mentions(self, text: str) -> list[Mention]:
        """In order, and not overlapping. A phone number that is no speaker's has no speakers."""
        found: list[Mention] = []
        done = 0
        for start, end, ending in _phones_in(text):
            found += self._names(text, done, start)
            found.append(Mention(start, end, self._phones.get(ending, ()), True))
            done = end
        return [*found, *self._names(text, done, len(text))]

    def is_ordinary(self, text: str, mention: Mention) -> bool:
        """Whether it is one ordinary word that is not used to address someone."""
        written, before = text[mention.start : mention.end], text[max(mention.start - 30, 0) : mention.start]
        word = " ".join(split_words(written))
        is_called = not split_words(before) and bool(CALLING.match(text, mention.end))
        if before.endswith("@") or (is_called and word in self._whole):
            return False
        is_addressed = is_called or not BEFORE_A_NAME.isdisjoint(split_words(before)[-1:])
        is_everyday = word in EVERYDAY_NAMES and written.islower() and not is_addressed
        return is_everyday or word in WORK_WORDS or word.removesuffix("s") in WORK_WORDS

    def _names(self, text: str, offset: int, stop: int) -> Iterator[Mention]:
        piece = text[offset:stop]
        spans, done = word_spans(piece), 0
        for at, (word, start, end) in enumerate(spans):
            if start < done:
                continue
            called = piece[start - 1 : start] == "@" or (at == 0 and bool(CALLING.match(piece, end)))
            speakers, done = self._whole_name(spans, at)
            sure = called or done > end or (len(word) > 1 and word not in self._fillers)
            if not speakers:
                speakers = self._first.get(word) or (self._shortened.get(word, []) if called else [])
                if word in self._parts and (called or not speakers):
                    is_ordinary = word in self._fillers and not (called or piece[start].isupper())
                    speakers = [] if is_ordinary else self._first.get(word) or self._parts[word]
                    sure = called or (sure and piece[start].isupper())
                elif word in self._fillers:
                    continue
            if speakers:
                yield Mention(offset + start, offset + done, speakers, sure)

    def _whole_name(self, spans: list[Span], at: int) -> tuple[list[int], int]:
        """The speakers with the longest name that starts at this word, and where that name ends."""
        longest = MAX_NAME_WORDS if spans[at].word in self._openings else 1
        for stop in range(min(at + longest, len(spans)), at, -1):
            if speakers := self._whole.get(" ".join(span.word for span in spans[at:stop])):
                return speakers, spans[stop - 1].end
        return [], spans[at].end


def _phones_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Each number's start, end and last digits. A number may start with `+(` and go over a line break."""
    for start, end in find_numbers(re.sub(r"\s", " ", text), in_words=True):
        before = text[max(start - 2, 0) : start]
        yield start - len(before) + len(before.rstrip("+(")), end, digits_of(text[start:end])[-ENDING_DIGITS:]


def anonymise(utterances: Sequence[Utterance], languages: Sequence[str] = ("en",)) -> list[Utterance]:
    """Speakers become "Speaker 1", "Speaker 2"…, in the texts too. Numbers and e-mail addresses go.

    Analyse first: where two people share a name, the text no longer says which one was meant.
    """
    roster = Roster((line.speaker for line in utterances), ChatLexicon(languages).fillers)

    def label(speakers: Sequence[int]) -> str:
        return f"Speaker {speakers[0] + 1}" if len(speakers) == 1 else "[name]" if speakers else "[number]"

    def hide_contact(found: re.Match[str]) -> str:
        if not found[0].startswith("@"):
            return "\0"
        name = found[0][2:-1].lstrip("~ \u202f")  # WhatsApp's own mentions, which may be of a silent member.
        return f"@{name}" if name in roster.numbers or is_number(name) else "@\0"

    def hide(text: str) -> str:
        # The placeholder has no letters, so the next step cannot take it for a name.
        text = CONTACT.sub(hide_contact, text.replace("\0", ""))
        pieces, done = [], 0
        for mention in roster.mentions(text):
            if roster.is_ordinary(text, mention):
                continue
            pieces += [text[done : mention.start], label(mention.speakers)]
            done = mention.end
        return "".join([*pieces, text[done:]]).replace("\0", "[contact]")

    return [
        line._replace(speaker=label([roster.numbers[line.speaker]]), text=hide(line.text))
        for line in utterances
    ]
