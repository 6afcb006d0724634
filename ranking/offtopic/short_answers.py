"""Replies to an open question that are too short for vectors to judge: a yes, a no, a number or a letter."""

import re
from collections.abc import Sequence

from lexicons.answers import languages_of, may_have_sense
from lexicons.fillers import CLOSED_QUESTION, OPEN_QUESTION
from lexicons.words import split_words
from ranking.offtopic.phrasing import BOUNDS, GRAMMAR, Term, plain, terms_of, words_of

_LONGEST = 60  # characters
_COUNTED = {"people", "minute", "hour", "day", "week", "month"}
_CLAUSE = re.compile(r"[^.!?؟:;,\n]+[?؟]?")
_LISTED_OPTION = re.compile(r"(?<!\w)(\w)(?:[).:=]\s*\w| for | - )")
_SCALE = re.compile(r"\b\d+ ?(-|to) ?\d+\b")


def _is_closed(question: str) -> bool:
    for clause in _CLAUSE.findall(question):
        if words := split_words(clause):
            # `Que` opens a question, but elsewhere it only joins clauses.
            is_open = words[0] in ("que", "ou") or not OPEN_QUESTION.isdisjoint(words)
            if words[0] in CLOSED_QUESTION - {"je"} or (clause[-1] in "?؟" and not is_open):
                return True
    return False


class AnswerForm:
    """The short answers that a question invites.

    >>> form = AnswerForm("How many children go to school?")
    >>> form.is_bare_answer("three children"), form.is_bare_answer("yes")
    (True, False)
    """

    def __init__(self, question: str, languages: Sequence[str] = ()) -> None:
        words = words_of(question)
        self._languages = languages_of(plain(words), languages)
        roles = {role for term in terms_of(words, self._languages) for role in term.sense.roles}
        self._words = set(split_words(question))
        self._takes_yes_or_no = {"yes", "no"} <= roles or _is_closed(question)
        self._takes_number = "asks_amount" in roles or bool(_SCALE.search(question))
        self._listed = set(split_words(" ".join(_LISTED_OPTION.findall(question))))

    def is_bare_answer(self, reply: str) -> bool:
        """Whether the reply is an invited answer and says nothing else: `no water` is not a bare `no`."""
        if len(reply) > _LONGEST or not (self._takes_yes_or_no or self._takes_number or self._listed):
            return False
        words = words_of(reply)
        # Most replies have a word of their own, and finding their language and terms is slow.
        if not all(text in self._words or text in self._listed or may_have_sense(text) for text, _ in words):
            return False
        terms = terms_of(words, languages_of(plain(words), self._languages))
        said = [term for term in terms if not term.plays("courtesy", "label")]
        if len(said) == 1 and self._listed & {said[0].text, str(said[0].sense.number)}:
            return True
        rest = [term for term in terms if not term.plays(*GRAMMAR, "yes", "no", "denial")]
        if self._takes_yes_or_no and not rest and any(term.plays("yes", "no") for term in terms):
            return True
        return (
            self._takes_number
            and any(term.plays("number") for term in terms)
            and all(map(self._counts, rest))
        )

    def _counts(self, term: Term) -> bool:
        is_unit = term.plays("number", "unit", *BOUNDS) or term.sense.things & _COUNTED
        return bool(is_unit) or term.text in self._words
