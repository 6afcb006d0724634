"""Decides whether a reply answers a poll that has choices, and only then which choice it makes.

It looks at nothing but the poll and the reply, so a vote never changes with other people's replies.
"""

from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from itertools import pairwise
from typing import NamedTuple

from lexicons.readings import Change, corrected_text
from lexicons.words import split_words
from ranking.offtopic.choices import Choices
from ranking.offtopic.clauses import Clause, clauses_of
from ranking.offtopic.likeness import is_alike
from ranking.offtopic.phrasing import (
    BOUNDS,
    DENIALS,
    GRAMMAR,
    LINKS,
    MOST_WORDS,
    VERBS,
    Naming,
    Term,
    words_of,
)

_MOST_STRANGE_BEFORE, _MOST_STRANGE_AFTER = 1, 3
_LONGEST_PREAMBLE = 4

Made = frozenset[int] | None  # The choices that an answer could mean. It is None for what is no answer.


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
        asked = self._choices.question
        # The question proper ends at its question mark. Instructions may follow.
        asked = asked[: next((at + 1 for at, term in enumerate(asked) if term.mark == "?"), None)]
        self._asks_wish = any(term.plays("asks_wish") for term in asked)
        self._is_negative = any(term.plays(*DENIALS) and not term.plays("no") for term in asked[1:])
        self._topic = [
            term
            for term in asked
            if term.plays("choosing") or not term.plays(*GRAMMAR, *LINKS, "doubt", "yes", "no")
        ]

    def read(self, reply: str, corrections: Iterable[Change] = ()) -> Vote:
        terms = self._terms(reply, corrections)
        vote = self._vote(clauses_of(terms, self._asks_wish))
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
        if whole.strange and all("unsure" in term.sense.things for term in whole.strange) and not whole.named:
            return Outcome.NO_CHOICE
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
        is_denial = not (whole.strange or self._asks_wish or any(map(self._affirmed, clauses)))
        return Outcome.NO_CHOICE if is_denial else Outcome.UNCLEAR

    def _made(self, clauses: list[Clause]) -> Made:
        """What all the clauses that answer agree on."""
        made = None
        for at, clause in enumerate(clauses):
            if clause.link == "because" or (made is not None and clause.link == "aside"):
                continue
            found = self._answer_in(clause)
            if made is None:
                if found is None and self._choices.is_yes_or_no:
                    found = self._implied(clause, clauses[:at], clauses[at + 1 :])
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
        if clause.link == "joiner" or (
            self._asks_wish and is_alone and clause.link == "," and earlier[-1].has("having", "no")
        ):
            return False  # `No food, water or soap` is one list.
        if not before.strange:
            return clause.link != "turn" or bool(before.named) or clause.terms[0].naming is not Naming.LABEL
        if is_named and before.named and clause.link in ("turn", "but", "."):
            return len(before.strange) <= _LONGEST_PREAMBLE
        if clause.link == "turn":
            return is_alone and clause.has("yes", "no")
        # People give their name first: `Mary from Kotido, 2`.
        is_plain = is_named or clause.terms[-1].text.isdecimal() or (is_alone and clause.has("yes", "no"))
        is_signed = len(before.strange) <= _LONGEST_PREAMBLE and not before.warns_of(
            "trouble", "number", "denial"
        )
        return is_plain and is_signed and clause.link in (",", ".")

    def _affirmed(self, clause: Clause) -> list[frozenset[int]]:
        """What each naming stands for, unless it is denied. A denial reaches forward, or else back."""
        named = [at for at, term in enumerate(clause.terms) if term.naming]
        denials = [at for at, term in enumerate(clause.terms) if term.plays(*DENIALS) and not term.naming]
        found = []
        for at in named:
            term, is_denied = clause.terms[at], bool(denials) and not at < denials[0] < named[-1]
            # `I do not feel safe` chooses `Not safe`.
            opposite = self._choices.denying(term)
            if not is_denied:
                found.append(term.choices - opposite if term.naming is Naming.PART else term.choices)
            elif opposite:
                found.append(opposite)
        return found

    def _answer_in(self, clause: Clause) -> Made:
        if not clause.named or clause.is_question:
            return None
        first, namings = clause.named[0], {term.naming for term in clause.named}
        at = clause.terms.index(first)
        before, after = Clause(clause.terms[:at]), Clause(clause.terms[at + 1 :])
        if first.naming is Naming.YES_OR_NO:
            return _yes_or_no(before, first, after)
        if not (affirmed := self._affirmed(clause)) or clause.warns_of("trouble", "doubt"):
            return None
        if namings == {Naming.LABEL}:
            # `We are 3` and `I have 2` give amounts.
            is_amount = (
                before.has("having", "wishing")
                or any(term.sense.roles == {"place"} for term in before.terms)
                or (before.has("speaker") and before.has("being"))
            )
            is_answer = not clause.strange and not (is_amount and not before.has("label"))
        elif Naming.AMOUNT in namings:
            is_answer = all(term.plays("unit", *BOUNDS) for term in clause.strange)
        elif namings == {Naming.PART} and first.choices & self._choices.ranges.keys():
            is_answer = False  # `hours` does not choose `More than 2 hours`.
        else:
            is_answer = self._fits_the_question(clause) and _puts_forward(before, after, self._asks_wish)
        return frozenset.intersection(*affirmed) if is_answer else None

    def _fits_the_question(self, clause: Clause) -> bool:
        """`We need a tap` does not say where they get water, nor `we have food` what they need."""
        return (
            clause.has("wishing") or not clause.has("having")
            if self._asks_wish
            else not clause.warns_of("wishing")
        )

    def _implied(self, clause: Clause, earlier: list[Clause], later: list[Clause]) -> Made:
        """`We have not received it` says no in the question's own words."""
        if (
            clause.has(*DENIALS) and clause.terms[0].plays("opener") and clause.terms[0].plays("doubt")
        ):  # `they`
            clause = Clause(clause.terms[1:] or clause.terms)
        if self._is_negative or clause.is_question or clause.warns_of("wishing", "doubt"):
            return None
        if any(each.strange for each in [*earlier, clause]) or any(map(self._answer_in, later)):
            return None
        echoed = [
            each
            for each in self._topic
            if any(is_alike(term, each, self._choices.languages, loosely=True) for term in clause.terms)
        ]
        has_verb = clause.has("being", "having", "choosing")
        if clause.has(*DENIALS):
            # Without a word of the question, it must be all that they say: `we did not`, `we got nothing`.
            is_all = not any(each.strange for each in later) and (
                len(clause.terms) <= 3 or clause.has("having")
            )
            return self._choices.no if echoed or (has_verb and is_all) else None
        if any(each.link == "but" for each in later):
            return None
        is_whole = len(echoed) * 2 > len(self._topic) or any(
            each.plays("choosing") or each is self._topic[-1] for each in echoed
        )
        is_whole |= any(
            a.plays("being") and b.is_echo and not b.plays(*GRAMMAR) for a, b in pairwise(clause.terms)
        )
        is_short = len(clause.terms) == 2 and clause.terms[1].is_echo and clause.has("speaker", "opener")
        return self._choices.yes if has_verb and (is_whole or (is_short and not echoed)) else None


def _gist(terms: list[Term]) -> str:
    return " ".join(
        (f"#{min(term.choices)}" if term.naming is Naming.NAME else term.text) + "?" * (term.mark == "?")
        for term, following in zip(terms, [*terms[1:], None], strict=False)
        if term.naming
        or not (
            term.plays("courtesy")
            or (term.plays("filler") and len(term.text) <= 3 and following and following.naming)
        )
    )


def _yes_or_no(before: Clause, word: Term, after: Clause) -> Made:
    """`No, …` and `non …` mean no, but `no food` and `we have no` need not."""
    if before.strange or before.has("having", "denial") or (before.terms and word.plays("filler")):
        return None
    if word.plays("denial") and any(not (term.naming or term.plays("filler")) for term in after.terms):
        return None
    if after.strange:  # A word of a letter or two may be shorthand for anything.
        return None if len(word.text) == 1 or (word.plays("filler") and len(word.text) == 2) else word.choices
    others = [term for term in after.named if not term.plays("denial") or term is after.terms[-1]]
    return word.choices.intersection(*(term.choices for term in others))


def _puts_forward(before: Clause, after: Clause, asks_wish: bool) -> bool:
    """Whether the words around a choice put it forward, and do not just say something about it."""
    if len(before.strange) > _MOST_STRANGE_BEFORE or len(after.strange) > _MOST_STRANGE_AFTER:
        return False
    verb = next((at for at, term in enumerate(before.terms) if term.plays(*VERBS)), None)
    opening = Clause(before.terms[:verb])
    for at, term in enumerate(opening.terms):
        # One other word may describe the choice, as in `the camp tap`, or be the verb of `I ride a bicycle`.
        follows_speaker = at > 0 and opening.terms[at - 1].plays("speaker") and not opening.has("place")
        describes = 0 < at == len(before.terms) - 1 and not opening.has("being")
        if (term.is_strange and not (follows_speaker or describes)) or term.sense.roles == {"place"}:
            return False
    # Other words may follow a verb of choosing or a preposition, but not `is`.
    is_open = verb is not None or (asks_wish and len(after.terms) == 1)
    is_described = follows_is = False
    for term in after.terms:
        if (term.is_strange and not is_open) or (follows_is and term.plays("place")):
            return False
        follows_is = term.plays("being", "having")
        is_described |= follows_is
        is_open = not is_described and (is_open or term.plays("place"))
    return True


def _joined(made: frozenset[int], before: Clause, clause: Clause) -> Made:
    """`Food and medicine for my son` is two choices. `The tap and the road are broken` is a report."""
    naming = before.terms[-1].naming
    if naming is Naming.NAME and clause.warns_of("trouble") and not before.has(*VERBS):
        return None
    if naming is Naming.LABEL and clause.strange and not clause.terms[0].plays("opener", *VERBS):
        return None  # `1 and a half years`
    first = next((term for term in clause.terms if term.naming or not term.plays("filler")), None)
    return made & first.choices if first and first.naming not in (None, Naming.YES_OR_NO) else made
