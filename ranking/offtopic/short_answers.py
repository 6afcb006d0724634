"""Replies too short for vectors to judge: a yes, a no, a number, or one of a poll's choices."""

import re
from collections.abc import Sequence
from itertools import groupby

from rapidfuzz.distance import OSA

from lexicons.fillers import CLOSED_QUESTION, FUNCTION_WORDS, OPEN_QUESTION
from lexicons.words import split_words, word_spans
from ranking.offtopic import phrasing

_CLAUSE = re.compile(r"[^.!?؟:;,\n]+[?؟]?")
_LISTED_OPTION = re.compile(r"(?<!\w)(\w)(?:[).:=]\s*\w| for | - )")
_AMOUNT = re.compile(r"\d+(.*)")
_YES_NO = {**dict.fromkeys(phrasing.YES, "yes"), **dict.fromkeys(phrasing.NO, "no")}
_FILLERS = (FUNCTION_WORDS | phrasing.PADDING) - _YES_NO.keys()
_NEGATIONS = {"no", "not", "t", "never", "without", "pas", "pa", "sans", "sin", "hakuna", "لا"}
_MISSPELT_YES = {"yse", "yas", "yez", "yis", "ys", "yeh"}


def _without_repeats(word: str) -> str:
    """Remove the repeated letters of `yesss` and `nooo`."""
    return "".join(letter for letter, _ in groupby(word))


def _yes_or_no(word: str) -> str | None:
    return "yes" if word in _MISSPELT_YES else _YES_NO.get(word) or _YES_NO.get(_without_repeats(word))


def _asks_yes_or_no(question: str) -> bool:
    if {"yes", "no"} <= {_YES_NO.get(word) for word in split_words(question)}:
        return True
    for clause in _CLAUSE.findall(question):
        if words := split_words(clause):
            # `Que` opens a question, but elsewhere it only joins clauses.
            is_open = words[0] in ("que", "ou") or not OPEN_QUESTION.isdisjoint(words)
            if words[0] in CLOSED_QUESTION - {"je"} or (clause[-1] in "?؟" and not is_open):
                return True
    return False


def _spelling_distance(written: str, choice: str) -> int | None:
    """The edit distance, or None if it is too large. Short words and numbers must match exactly."""
    if written == choice:
        return 0
    if not (written.isalpha() and choice.isalpha()) or written in FUNCTION_WORDS:
        return None
    if _without_repeats(written) == _without_repeats(choice):
        return 1
    allowed = (len(choice) >= 4) + (len(choice) >= 8) if written[0] == choice[0] else int(len(choice) >= 7)
    distance = OSA.distance(written, choice, score_cutoff=allowed)
    return distance if distance <= allowed else None


class AnswerForm:
    """The short answers that a question invites.

    >>> form = AnswerForm("Where do you get water?", ["Tap", "Borehole"])
    >>> form.choice_of("from the bore hol"), form.is_bare_answer("2"), form.is_bare_answer("yes")
    (1, True, False)
    """

    def __init__(self, question: str, choices: Sequence[str] = ()) -> None:
        self._question_words = set(split_words(question))
        self._choices = [split_words(choice) for choice in choices]
        self._joined = ["".join(words) for words in self._choices]
        self._by_meaning = {_YES_NO[text]: at for at, text in enumerate(self._joined) if text in _YES_NO}
        self._takes_yes_or_no = bool(self._by_meaning) or _asks_yes_or_no(question)
        self._listed = set(split_words(" ".join(_LISTED_OPTION.findall(question))))
        self._takes_number = not phrasing.ASKS_FOR_NUMBER.isdisjoint(self._question_words) or bool(
            re.search(r"(?i)\bhow long\b|\b\d+ ?(-|to) ?\d+\b", question)
        )
        # Choices can be named by place, 1 or A, unless they are numbers or letters themselves.
        self._by_label: dict[str, int] = {}
        if not any(character.isdigit() for character in "".join(self._joined)):
            self._by_label |= {str(at + 1): at for at in range(len(choices))}
        if all(len(text) > 1 for text in self._joined):
            self._by_label |= {chr(ord("a") + at): at for at in range(len(choices))}

    def is_bare_answer(self, reply: str) -> bool:
        """Whether the reply is an invited answer and says nothing else: `no water` is not a bare `no`."""
        words = split_words(reply)
        content = [word for word in words if word not in _FILLERS]
        if self._label_of(words) in self._listed | self._by_label.keys():
            return True
        if self._takes_yes_or_no and content and all(map(_yes_or_no, content)):
            return True
        if self._takes_number and self._is_amount(content):
            return True
        named = self._named(words)
        return bool(named) and all(
            word in _FILLERS or any(at in span for span in named.values()) for at, word in enumerate(words)
        )

    def choice_of(self, reply: str) -> int | None:
        """The place of the one choice that the reply makes. None if it makes none, or several."""
        words = split_words(reply)
        named = self._named(words)
        if not named and (label := self._label_of(words)) in self._by_label:
            return self._by_label[label]
        if len(named) == 1 and 0 in next(iter(named.values())):
            return next(iter(named))
        if (meaning := self._opening_yes_or_no(reply)) in self._by_meaning:
            return self._by_meaning[meaning]
        return next(iter(named)) if len(named) == 1 else None

    @staticmethod
    def _label_of(words: list[str]) -> str:
        return " ".join(word for word in words if word not in phrasing.PADDING)

    def _opening_yes_or_no(self, reply: str) -> str | None:
        spans = [span for span in word_spans(reply) if span.word not in phrasing.PADDING]
        meaning = _yes_or_no(spans[0].word) if spans else None
        if meaning is None or len(spans) == 1:
            return meaning
        # `No problem, we have water` does not mean no. `No, ...`, `no we ...` and `no <asked about>` do.
        stands_apart = bool(reply[spans[0].end : spans[1].start].strip())
        follows = spans[1].word in _FILLERS or spans[1].word in self._question_words
        return meaning if stands_apart or follows or (meaning == "yes" and len(spans[0].word) > 2) else None

    def _is_amount(self, words: list[str]) -> bool:
        rest = [
            found[1] if (found := _AMOUNT.fullmatch(word)) else "" if word in phrasing.NUMBERS else word
            for word in words
        ]
        return rest != words and all(
            not word or word in phrasing.UNITS or word in self._question_words for word in rest
        )

    def _named(self, words: list[str]) -> dict[int, range]:
        """Where each choice is named. Of two readings that overlap, the longer and then the closer wins."""
        readings = []
        for place, (choice, joined) in enumerate(zip(self._choices, self._joined, strict=True)):
            if joined in _YES_NO:
                continue
            for start in range(len(words)):
                for stop in range(start + 1, min(start + len(choice) + 1, len(words)) + 1):
                    written = "".join(words[start:stop])
                    if written.isdigit() and words[start:stop] != choice:
                        continue
                    if (distance := _spelling_distance(written, joined)) is not None:
                        readings.append((-len(choice), distance, place, start, stop))
        named: dict[int, range] = {}
        taken: set[int] = set()
        for *_, place, start, stop in sorted(readings):
            if taken.isdisjoint(span := range(start, stop)):
                taken.update(span)
                if start == 0 or words[start - 1] not in _NEGATIONS:
                    named.setdefault(place, span)
        return named
