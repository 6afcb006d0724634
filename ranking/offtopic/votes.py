"""Decides whether a reply answers a poll that has choices, and only then which choice it makes.

It looks at nothing but the poll and the reply, so a vote never changes with other people's replies.
"""

from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from lexicons.readings import Change, corrected_text
from lexicons.words import split_words
from ranking.offtopic.answering import Answering, Made
from ranking.offtopic.choices import Choices
from ranking.offtopic.clauses import Clause, clauses_of
from ranking.offtopic.phrasing import (
    MOST_WORDS,
    VERBS,
    Naming,
    Term,
    words_of,
)

_LONGEST_PREAMBLE = 4


class Outcome(StrEnum):
    VOTE = auto()
    NO_CHOICE = auto()  # `I don't know`, `we have no tap`
    UNCLEAR = auto()  # `tap and river`
    MENTION = auto()  # `the river is far`
    REPORT = auto()  # `a man was shot near the river`
    SILENT = auto()  # It says nothing of any choice.


class Vote(NamedTuple):
    outcome: Outcome
    choice: int | None = None
    is_bare: bool = False  # It says nothing else.
    gist: str = ""  # Replies that differ only in courtesies, articles or a choice's spelling share it.


class Ballot:
    """Reads the replies to one poll.

    >>> ballot = Ballot("Where do you get water?", ["Tap", "Borehole"])
    >>> ballot.read("2 but it is far").choice, ballot.read("2 goats drank at the tap").choice
    (1, None)
    """

    def __init__(self, question: str, choices: Sequence[str], languages: Sequence[str] = ()) -> None:
        self._choices = Choices(question, choices, languages)
        self._answering = Answering(self._choices)

    def read(self, reply: str, corrections: Iterable[Change] = ()) -> Vote:
        terms = self._terms(reply, corrections)
        vote = self._vote(clauses_of(terms, self._answering.asks_wish))
        if len(split_words(reply)) > MOST_WORDS:
            return Vote(Outcome.SILENT if vote.choice is None else Outcome.MENTION, gist=reply)
        return vote._replace(gist=_gist(terms) or reply.strip())

    def _vote(self, clauses: list[Clause]) -> Vote:
        whole, made = Clause([term for clause in clauses for term in clause.terms]), self._made(clauses)
        if whole.warns_of("danger"):
            return Vote(Outcome.REPORT if made is None else Outcome.MENTION)
        if made is None:
            return Vote(self._without_answer(clauses, whole))
        return Vote(Outcome.VOTE, min(made), not whole.strange) if len(made) == 1 else Vote(Outcome.UNCLEAR)

    def _terms(self, reply: str, corrections: Iterable[Change]) -> list[Term]:
        """Spelling is corrected only where a word means nothing as written, or `2` would become `to`."""
        terms, written = self._choices.terms(words_of(reply)), split_words(reply)
        unknown = {term.text for term in terms if term.is_strange and not term.sense}
        wanted = [each for each in corrections if unknown.issuperset(written[each[0] : each[1]])]
        return self._choices.terms(words_of(corrected_text(reply, wanted))) if wanted else terms

    def _without_answer(self, clauses: list[Clause], whole: Clause) -> Outcome:
        if len(clauses) == 1 and not (whole.named or whole.has("wishing") or whole.is_question):
            if any("unsure" in term.sense.things for term in whole.terms) and len(whole.strange) == 1:
                return Outcome.NO_CHOICE
            if len(whole.terms) == 1 and whole.has("doubt", "filler"):
                return Outcome.UNCLEAR  # `maybe`, `both`, `all`
        # A number or a `no` in the middle of a sentence is not even a mention.
        if not any(
            term.naming in (Naming.NAME, Naming.PART) or term is whole.terms[0] or not whole.strange
            for term in whole.named
        ):
            return Outcome.SILENT
        if all(clause.warns_of("trouble") or clause.is_question for clause in clauses if clause.named):
            return Outcome.REPORT if whole.strange else Outcome.MENTION
        if not all(term.plays("doubt") for term in whole.strange):
            return Outcome.MENTION
        # To a question about needs, `we have no food` may well be a choice.
        is_denial = not (
            whole.strange or self._answering.asks_wish or any(map(self._answering.affirmed, clauses))
        )
        return Outcome.NO_CHOICE if is_denial else Outcome.UNCLEAR

    def _made(self, clauses: list[Clause]) -> Made:
        """What all the clauses that answer agree on."""
        made = None
        for at, clause in enumerate(clauses):
            if clause.link == "because" or (made is not None and clause.link == "aside"):
                continue
            found = self._answering.stated(clause)
            if made is None:
                if found is None and self._choices.is_yes_or_no:
                    found = self._answering.implied(clause, clauses[:at], clauses[at + 1 :])
                made = found if self._stands_alone(clause, clauses[:at]) else None
            elif found is not None:
                made = found if clause.link == "turn" else made & found
            elif clause.link == "joiner" and not clause.has("speaker", "doubt"):
                made = _joined(made, clauses[at - 1], clause)
        return made

    def _stands_alone(self, clause: Clause, earlier: list[Clause]) -> bool:
        """An answer opens its reply or says that it is one, unlike `water` in `they stole food, water`."""
        is_named = any(term.naming in (Naming.NAME, Naming.PART) for term in clause.terms)
        before = Clause([term for each in earlier for term in each.terms])
        if not earlier or (is_named and clause.has(*VERBS)) or any(term.announces for term in clause.terms):
            return len(before.strange) <= 2 * _LONGEST_PREAMBLE
        is_alone = len(clause.terms) == 1
        # `No food, water or soap` is one list.
        ends_list = self._answering.asks_wish and is_alone and earlier[-1].has("having", "no")
        if clause.link == "joiner" or (clause.link == "," and ends_list):
            return False
        if not before.strange:
            return clause.link != "turn" or bool(before.named) or clause.terms[0].naming is not Naming.LABEL
        if is_named and before.named and clause.link in ("turn", "but", "."):
            return len(before.strange) <= _LONGEST_PREAMBLE
        if clause.link == "turn":
            return is_alone and clause.has("yes", "no")
        # People give their name first: `Mary from Kotido, 2`.
        is_plain = is_named or clause.terms[-1].text.isdecimal() or (is_alone and clause.has("yes", "no"))
        is_story = len(before.strange) > _LONGEST_PREAMBLE or before.warns_of("trouble", "number", "denial")
        return is_plain and not is_story and clause.link in (",", ".")


def _gist(terms: list[Term]) -> str:
    kept = []
    for term, following in zip(terms, [*terms[1:], None], strict=False):
        is_article = term.plays("filler") and len(term.text) <= 3 and following and following.naming
        if term.naming is Naming.NAME:
            kept.append(f"#{min(term.choices)}")
        elif term.naming or not (is_article or term.plays("courtesy")):
            kept.append(term.text)
        if term.mark == "?":
            kept.append("?")
    return " ".join(kept)


def _joined(made: frozenset[int], before: Clause, clause: Clause) -> Made:
    """`Food and medicine for my son` is two choices. `The tap and the road are broken` is a report."""
    naming = before.terms[-1].naming
    if naming is Naming.NAME and clause.warns_of("trouble") and not before.has(*VERBS):
        return None
    if naming is Naming.LABEL and clause.strange and not clause.terms[0].plays("opener", *VERBS):
        return None  # `1 and a half years`
    first = next((term for term in clause.terms if term.naming or not term.plays("filler")), None)
    return made & first.choices if first and first.naming not in (None, Naming.YES_OR_NO) else made
