"""Finds the terms of a reply that could stand for one of a poll's choices."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

from lexicons.answers import Phrase, Sense, languages_of, phrasebook
from ranking.offtopic.likeness import distance, is_alike
from ranking.offtopic.phrasing import (
    BOUNDS,
    GRAMMAR,
    LINKS,
    Naming,
    Term,
    Word,
    plain,
    term_at,
    terms_of,
    words_of,
)

_LARGEST_LABEL = 99
_SHORTEST_NEGATED = 4


class Choices:
    """A choice is known by its position, from 0."""

    def __init__(self, question: str, names: Sequence[str], languages: Sequence[str]) -> None:
        asked, spelt = words_of(question), [words_of(name) for name in names]
        self._poll_words = plain([*asked, *(word for words in spelt for word in words)])
        self.languages = languages_of(self._poll_words, languages)
        asked, *spelt = map(self._with_denials_apart, [asked, *spelt])
        self.question = terms_of(asked, self.languages)
        self._names = [plain(words) for words in spelt]
        terms = {at: terms_of(words, self.languages) for at, words in enumerate(spelt) if words}
        self.yes = frozenset(at for at, some in terms.items() if some[0].plays("yes"))
        self.no = frozenset(at for at, some in terms.items() if some[0].plays("no"))
        self.is_yes_or_no = bool(self.yes and self.no)
        self._negative = frozenset(at for at, some in terms.items() if some[1:] and some[0].plays("denial"))
        self._parts = {at: list(filter(_is_telling, some)) for at, some in terms.items()}
        ranges = {at: found for at, some in terms.items() if (found := _range_of(some))}
        self.ranges = ranges if len(ranges) > 1 else {}
        # Beside choices such as `0`, `1` and `2-4`, a number is an amount and not a place in the list.
        self._has_small_amounts = bool(self.ranges) and any(
            word.isdecimal() and int(word) <= len(names) for word in self._names[0] + self._names[1]
        )
        self._own_labels: dict[Phrase, frozenset[int]] = {}
        self._own_labels = self._labels_in(self.terms(asked))

    def _with_denials_apart(self, words: Sequence[Word]) -> list[Word]:
        """`unsafe` is read as `not safe`, if the poll has the word `safe`."""
        stems = {
            prefix + word: word
            for language in self.languages
            for prefix in phrasebook(language).negating
            for word in self._poll_words
            if len(word) >= _SHORTEST_NEGATED
        }
        return [
            piece
            for word in words
            for piece in (
                [Word("not", ""), Word(stems[word.text], word.mark)] if word.text in stems else [word]
            )
        ]

    def denying(self, term: Term) -> frozenset[int]:
        """The choices that say the opposite of this term, as `Not safe` does of `safe`."""
        return frozenset(
            at
            for at in self._negative
            if any(is_alike(term, part, self.languages) for part in self._parts[at])
        )

    def _labels_in(self, question: list[Term]) -> dict[Phrase, frozenset[int]]:
        """A question may give labels of its own, as in `Reply 0 for No, 1 for Yes`."""
        terms = [each for each in question if each.naming or len(each.text) == 1 or not each.plays(*GRAMMAR)]
        labels = {
            label.words: name.choices
            for label, name in pairwise(terms)
            if len(label.text) == 1 and len(name.text) > 1 and name.choices
        }
        return labels if len(set(labels.values())) == len(self._names) else {}

    def terms(self, words: Sequence[Word]) -> list[Term]:
        languages = languages_of(plain(words), self.languages, self._poll_words)
        words, terms, at = self._with_denials_apart(words), [], 0
        while at < len(words):
            term = self._name_at(words, at, languages)
            term.is_echo = any(is_alike(term, each, languages, loosely=True) for each in self.question)
            self._mark_word(term, languages)
            terms.append(term)
            at += len(term.words)
        if terms[1:] and terms[0].plays("label") and terms[1].plays("number") and not terms[0].naming:
            terms[0].sense, terms[0].mark = Sense(frozenset(["label"])), ""  # In `No. 2` it denies nothing.
        padded: list[Term | None] = [None, *terms, None]
        for before, term, after in zip(padded, terms, padded[2:], strict=False):
            if self._names and term.naming is not Naming.NAME:
                self._mark_label(term, before, None if term.mark else after)
        return terms

    def _name_at(self, words: Sequence[Word], start: int, languages: Sequence[str]) -> Term:
        """The choice whose whole name starts here: the longest, then the closest. Or else the listed term."""
        term, found = term_at(words, start, languages), []
        for choice, name in enumerate(self._names):
            for stop in range(start + len(term.words), min(start + len(name) + 1, len(words)) + 1):
                is_known = term.is_known and stop - start == len(term.words)
                if (gap := distance(plain(words[start:stop]), name, languages, is_known)) is not None:
                    found.append(((-len(name), gap, stop), choice))
        if not found:
            return term
        best, _ = min(found)
        if (stop := best[-1]) - start > len(term.words):
            term = Term(plain(words[start:stop]), Sense(), words[stop - 1].mark)
        if not (self.ranges and term.plays("number")):
            naming = Naming.YES_OR_NO if self.is_yes_or_no and term.plays("yes", "no") else Naming.NAME
            term.stand_for(frozenset(choice for rank, choice in found if rank == best), naming)
        return term

    def _mark_word(self, term: Term, languages: Sequence[str]) -> None:
        if term.naming:
            return
        if self.is_yes_or_no and term.plays("yes", "no"):
            term.stand_for(self.yes if term.plays("yes") else self.no, Naming.YES_OR_NO)
            return
        having = [at for at, some in self._parts.items() if any(is_alike(term, p, languages) for p in some)]
        # `water` does not choose `Rain water` when the question is about water.
        if having and not (term.is_echo and len(having) == 1 and len(self._parts[having[0]]) > 1):
            term.stand_for(frozenset(having), Naming.PART)

    def _mark_label(self, term: Term, before: Term | None, after: Term | None) -> None:
        # The 2 of `2 days` counts something.
        counts = after is not None and not (after.naming or after.plays(*GRAMMAR, *LINKS, "opener", "number"))
        is_announced = before is not None and before.announces
        if term.words in self._own_labels and not counts:
            term.stand_for(self._own_labels[term.words], Naming.LABEL)
            return
        number = term.sense.number
        if (
            number is None
            or term.plays("courtesy")
            or ((term.naming or term.plays("unit")) and not self.ranges)
        ):
            return
        is_taken = term.plays("unit") or (self._own_labels and term.text.isdecimal())
        is_listed = 1 <= number <= len(self._names) and not is_taken
        label = frozenset([number - 1] if is_listed else [])
        if not (self.ranges and term.plays("number")):
            if (is_announced or not counts) and (label or term.plays("number")) and number <= _LARGEST_LABEL:
                term.stand_for(label, Naming.LABEL)
            return
        beside = [each for each in (before, after) if each]
        value = number + sum(each.plays("above") - each.plays("below") for each in beside) / 2
        amount = frozenset(at for at, (low, high) in self.ranges.items() if low <= value <= high)
        has_unit = counts or any(each.naming is Naming.PART or each.plays(*BOUNDS) for each in beside)
        if label and is_announced:
            term.stand_for(label | amount if self._has_small_amounts else label, Naming.LABEL)
        elif label and term.text.isdecimal() and not (has_unit or self._has_small_amounts):
            term.stand_for(label, Naming.LABEL)
        else:
            term.stand_for(amount, Naming.AMOUNT)


def _is_telling(term: Term) -> bool:
    """Whether it can stand for its whole choice, as `truck` does for `Water truck`."""
    is_idle = len(term.text) < 2 or term.plays(*GRAMMAR, *LINKS, *BOUNDS, "denial", "number", "yes", "no")
    return bool(term.sense.things) or not is_idle


def _range_of(terms: list[Term]) -> tuple[float, float] | None:
    """The amounts that a choice covers. The French `un puits` has an article, and no amount."""
    numbers = [
        each.sense.number or 0
        for each in terms
        if each.plays("number") and not (each.plays("filler") and len(terms) > 1)
    ]
    if not numbers:
        return None
    low, high = numbers[0], numbers[-1]
    bounds = {"below": (0, low - 0.5), "at_most": (0, low), "above": (low + 0.5, inf), "at_least": (low, inf)}
    for role, found in bounds.items():
        if any(each.plays(role) for each in terms):
            return found
    return low, high * 60 if high < low else high  # As in `30 minutes to 1 hour`.
