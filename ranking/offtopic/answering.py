"""Whether one clause of a reply answers the poll."""

from itertools import pairwise

from ranking.offtopic.choices import Choices
from ranking.offtopic.clauses import Clause
from ranking.offtopic.likeness import is_alike
from ranking.offtopic.phrasing import (
    BOUNDS,
    DENIALS,
    GRAMMAR,
    LINKS,
    VERBS,
    Naming,
    Term,
)

_MOST_STRANGE_BEFORE, _MOST_STRANGE_AFTER = 1, 3

Made = frozenset[int] | None  # The choices that an answer could mean. It is None for what is no answer.


class Answering:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        asked = self._choices.question
        # The question proper ends at its question mark. Instructions may follow.
        asked = asked[: next((at + 1 for at, term in enumerate(asked) if term.mark == "?"), None)]
        self.asks_wish = any(term.plays("asks_wish") for term in asked)
        self._is_negative = any(term.plays(*DENIALS) and not term.plays("no") for term in asked[1:])
        self._topic = [
            term
            for term in asked
            if term.plays("choosing") or not term.plays(*GRAMMAR, *LINKS, "doubt", "yes", "no")
        ]

    def affirmed(self, clause: Clause) -> list[frozenset[int]]:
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

    def stated(self, clause: Clause) -> Made:
        if not clause.named or clause.is_question:
            return None
        first, namings = clause.named[0], {term.naming for term in clause.named}
        at = clause.terms.index(first)
        before, after = Clause(clause.terms[:at]), Clause(clause.terms[at + 1 :])
        if first.naming is Naming.YES_OR_NO:
            return _yes_or_no(before, first, after)
        if not (affirmed := self.affirmed(clause)) or clause.warns_of("trouble", "doubt"):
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
            is_answer = self._fits_the_question(clause) and _puts_forward(before, after, self.asks_wish)
        return frozenset.intersection(*affirmed) if is_answer else None

    def _fits_the_question(self, clause: Clause) -> bool:
        """`We need a tap` does not say where they get water, nor `we have food` what they need."""
        if self.asks_wish:
            return clause.has("wishing") or not clause.has("having")
        return not clause.warns_of("wishing")

    def implied(self, clause: Clause, earlier: list[Clause], later: list[Clause]) -> Made:
        """`We have not received it` says no in the question's own words."""
        if clause.has(*DENIALS) and {"opener", "doubt"} <= clause.terms[0].sense.roles:
            clause = Clause(clause.terms[1:] or clause.terms)  # `They did not` is as good as `we did not`.
        if self._is_negative or clause.is_question or clause.warns_of("wishing", "doubt"):
            return None
        if any(each.strange for each in [*earlier, clause]) or any(map(self.stated, later)):
            return None
        echoed = [
            each
            for each in self._topic
            if any(is_alike(term, each, self._choices.languages, loosely=True) for term in clause.terms)
        ]
        has_verb = clause.has("being", "having", "choosing")
        if clause.has(*DENIALS):
            # Without a word of the question, it must be all that they say: `we did not`, `we got nothing`.
            is_short = len(clause.terms) <= 3 or clause.has("having")
            is_all = has_verb and is_short and not any(each.strange for each in later)
            return self._choices.no if echoed or is_all else None
        if not has_verb or any(each.link == "but" for each in later):
            return None
        if not echoed:  # `we do`
            agrees = len(clause.terms) == 2 and clause.terms[1].is_echo and clause.has("speaker", "opener")
        else:  # `We have children` does not say that they go to school.
            agrees = (
                len(echoed) * 2 > len(self._topic)
                or any(each.plays("choosing") or each is self._topic[-1] for each in echoed)
                or any(
                    a.plays("being") and b.is_echo and not b.plays(*GRAMMAR)
                    for a, b in pairwise(clause.terms)
                )
            )
        return self._choices.yes if agrees else None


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
