"""Cuts a reply into clauses, so that its answer is judged apart from its reasons."""

from dataclasses import dataclass, field
from itertools import pairwise

from lexicons.fillers import CLOSED_QUESTION
from ranking.offtopic.phrasing import DENIALS, GRAMMAR, LINKS, VERBS, Naming, Term


@dataclass
class Clause:
    terms: list[Term] = field(default_factory=list)
    link: str = ""  # What comes before it: one of `LINKS`, "." or ",", or "aside" inside a reason.

    @property
    def named(self) -> list[Term]:
        return [term for term in self.terms if term.naming]

    @property
    def strange(self) -> list[Term]:
        return [term for term in self.terms if term.is_strange]

    @property
    def is_question(self) -> bool:
        first = self.terms[0]
        is_inverted = first.text in CLOSED_QUESTION and first.plays("being") and len(self.terms) > 2
        return self.terms[-1].mark == "?" or (is_inverted and not self.has(*DENIALS))

    def has(self, *roles: str) -> bool:
        return any(term.plays(*roles) for term in self.terms)

    def warns_of(self, *roles: str) -> bool:
        """A word of the question or of a choice is no sign of trouble or doubt."""
        return any(term.plays(*roles) and not (term.is_echo or term.naming) for term in self.terms)


def clauses_of(terms: list[Term], asks_wish: bool) -> list[Clause]:
    """Links and courtesies are left out."""
    clauses = [Clause(link=".")]
    for at, term in enumerate(terms):
        clause, rest = clauses[-1], Clause(terms[at + 1 :])
        # The Spanish `o` and the `n` of `tap n river` are labels only when they stand alone.
        is_alone = not clause.named and (
            term.mark or not rest.terms or rest.terms[0].plays("courtesy", *LINKS)
        )
        link = next(filter(term.plays, LINKS), "")
        if link and not (term.naming is Naming.NAME or (term.naming and is_alone)):
            clauses.append(Clause(link=link))
        elif term.plays("courtesy") and not term.naming:
            if not all(map(_is_common, clause.named)) or clause.has("yes", "no"):
                clauses.append(Clause(link=","))
        else:
            if clause.terms and _starts_anew(clause, term, rest, asks_wish):
                clauses.append(Clause(link="aside" if clause.link in ("because", "but", "aside") else ","))
            clauses[-1].terms.append(term)
        if term.mark in (".", "?") or (clauses[-1].terms and (term.mark or term.plays("denial_after"))):
            clauses.append(Clause(link="." if term.mark in (".", "?") else ","))
    clauses = [clause for clause in clauses if clause.terms]
    _drop_initials(terms)
    _drop_weak_namings(clauses)
    return clauses


def _starts_anew(clause: Clause, term: Term, rest: Clause, asks_wish: bool) -> bool:
    """Texts often have no punctuation: `2 it is near`, `the tap is dry we use the river`."""
    last = clause.terms[-1]
    if not last.naming or (last.plays("filler") and last.naming is not Naming.YES_OR_NO):
        has_substance = bool(clause.strange or clause.named)
        return term.plays("speaker") and has_substance and not last.plays("denial", "doubt", "speaker")
    opens = term.plays("opener") or (term.plays("speaker") and not last.plays("denial"))
    if last.naming is Naming.YES_OR_NO:
        return opens
    is_report = Clause([term, *rest.terms]).warns_of("trouble")
    if last.naming is Naming.LABEL:
        return opens or (term.is_strange and not is_report and any(each.announces for each in clause.terms))
    if clause.has(*DENIALS):
        return opens or term.plays(*VERBS)
    # `The borehole we use is broken` is one clause, and so is `water is dirty`.
    is_whole = clause.has(*VERBS) or (len(clause.terms) == 1 and (asks_wish or not is_report))
    return opens and is_whole and not term.plays("being", "place", "denial")


def _drop_initials(terms: list[Term]) -> None:
    """The letters of `S.O.S` choose nothing."""
    for pair in pairwise(terms):
        if pair[0].mark == "." and all(len(term.text) == 1 and term.text.isalpha() for term in pair):
            for term in pair:
                term.stand_for(frozenset(), None)


def _is_common(term: Term) -> bool:
    return term.plays(*GRAMMAR, *LINKS, "choosing")


def _drop_weak_namings(clauses: list[Clause]) -> None:
    """A common word, such as `a`, `first` or `well`, names a choice only when nothing speaks against it."""
    for clause, following in zip(clauses, [*clauses[1:], Clause()], strict=False):
        firm = {term.choices for term in clause.named if not _is_common(term)}
        has_name = any(term.naming is Naming.NAME and not _is_common(term) for term in clause.terms)
        for at, term in enumerate(clause.terms):
            if term.naming is Naming.PART and has_name:
                term.is_echo = True
                term.stand_for(frozenset(), None)
            elif term.naming in (Naming.NAME, Naming.PART, Naming.LABEL) and _is_common(term):
                is_short = len(term.text) <= 2
                is_announced = at > 0 and clause.terms[at - 1].plays("label", "being")
                is_article = (
                    is_short and term.naming is Naming.LABEL and len(clause.terms) > 1 and not is_announced
                )
                only_opens = at == 0 and term.mark == "," and bool(following.terms) and term.plays("filler")
                if is_article or firm - {term.choices} or (only_opens and not is_short):
                    term.stand_for(frozenset(), None)
