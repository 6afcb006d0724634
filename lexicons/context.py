"""Decides, for a word in its message, whether an abbreviation or a correction holds there."""

from collections.abc import Sequence, Set

from lexicons.shorthand import Rule
from lexicons.spelling import Proposal, Speller
from lexicons.surroundings import Surroundings

_NAME_PENALTY, _CAPITAL_PENALTY = 2.5, 0.7  # These are subtracted from a proposal's margin.

# A possible change: its start, its stop, its words as shown and as folded, and how much evidence it needs
# that the nearby words are in its language. It is a plain tuple because that is quickest to create.
Edit = tuple[int, int, tuple[str, ...], Sequence[str], float]


def spelt_out(message: Surroundings, at: int, rules: Sequence[Rule], labels: Set[str]) -> Edit | None:
    """Expand the abbreviation that ends at `at`, unless it is a name, a code or a measure."""
    words = message.words
    for rule in rules:
        if rule.fits(words, at + 1):
            break
    else:
        return None
    start, word = at + 1 - len(rule.short), words[at]
    if not message.is_free(start, at + 1):
        return None
    if start and labels and len(word) < 3 and word != "u":
        if words[start - 1] in labels and (len(word) == 1 or not word.isalpha()):
            return None
        is_bare_letter = len(word) == 1 and not (rule.before or rule.after)
        if is_bare_letter and (words[start - 1].isdigit() or message.is_like_a_name(at)):
            return None
    is_ambiguous = len(word) < 3 and word.isalpha() and len(words) > 3
    return start, at + 1, rule.read, rule.folded, 1.0 if is_ambiguous else 0.0


def joined(message: Surroundings, at: int, speller: Speller, protected: Set[str]) -> Edit | None:
    """Join an unknown word and its neighbour if they make a common word: `hos pital`."""
    words = message.words
    for start in (at - 1, at):
        if 0 <= start < len(words) - 1 and (word := words[start] + words[start + 1]) in speller.joinable:
            pair = words[start : start + 2]
            if min(map(len, pair)) > 1 and message.is_free(start, start + 2) and protected.isdisjoint(pair):
                return start, start + 2, (speller.spelling(word),), (word,), 0.0
    return None


def corrected(message: Surroundings, at: int, proposal: Proposal) -> Edit | None:
    """Accept the proposal unless the word looks like a name. A smaller margin needs more evidence."""
    margin, shown, folded = proposal
    if not message.is_plain(at):
        if message.is_capitalised(at):
            margin -= _NAME_PENALTY if message.is_like_a_name(at) else _CAPITAL_PENALTY
        if margin <= 0 or not message.is_free(at, at + 1):
            return None
    return at, at + 1, shown, folded, 4 - 2 * margin if margin < 2 else 0.0
