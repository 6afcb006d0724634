"""The deployment's own abbreviations and protected words."""

import json
from collections.abc import Collection

from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from lexicons.surroundings import ABBREVIATION_GAPS
from lexicons.words import split_as_typed, split_words
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import is_visible_to
from triage.categories.matrix.ledger import changing
from triage.categories.models import SpellingRule
from triage.categories.reading.spelling import spelling_changed
from triage.setup.workbench.models import SpellingDispute, SpellingEdit

MOST_RULES = 5000


def save_rule(user: User, word: str, reading: str = "") -> SpellingRule:
    """`word` may have several parts, as `h/c` has. Old messages with it are read again."""
    words, pieces = split_words(word), split_as_typed(word)
    if not words or len(" ".join(words)) > SpellingRule.LONGEST_WORD:
        raise InputError(_("Give one word."))
    if not ABBREVIATION_GAPS.issuperset(pieces[2:-1:2]):
        raise InputError(_("Put only a space or one of / - . & ' between the parts of an abbreviation."))
    if reading and not split_words(reading):
        raise InputError(_("The reading needs a letter or digit."))
    key, typed = " ".join(words), "".join(pieces[1:-1]).lower() if len(words) > 1 else ""
    with changing():
        before = _reading_of(key)
        if before is None and SpellingRule.objects.count() >= MOST_RULES:
            raise InputError(_("There can be at most %d spelling rules.") % MOST_RULES)
        fields = {"reading": reading, "typed": typed}
        rule, _created = SpellingRule.objects.update_or_create(word=key, defaults=fields)
        if before != reading:
            rule.disputes.all().delete()
            _record(user, rule, before, reading)
    return rule


def remove_rule(user: User, word: str) -> None:
    with changing():
        if rule := SpellingRule.objects.filter(word=" ".join(split_words(word))).first():
            rule.delete()
            _record(user, rule, rule.reading, None)


def revert(user: User, edit: SpellingEdit) -> None:
    """Takes back one edit, as a new one."""
    with changing():
        if _reading_of(" ".join(split_words(edit.word))) != edit.after:
            raise InputError(_("This rule has been changed since."))
        if edit.before is None:
            remove_rule(user, edit.word)
        else:
            save_rule(user, edit.word, edit.before)


def _reading_of(word: str) -> str | None:
    return SpellingRule.objects.filter(word=word).values_list("reading", flat=True).first()


def _record(user: User, rule: SpellingRule, before: str | None, after: str | None) -> None:
    SpellingEdit.objects.create(user=user, word=str(rule), readings=[before, after])
    spelling_changed(phrases=[rule.word])
    audit(user, "spelling changed")


def disputes_for(user: User) -> QuerySet[SpellingDispute]:
    return SpellingDispute.objects.filter(is_visible_to(user, "message"))


def rules_for(user: User) -> QuerySet[SpellingRule]:
    """Each has `open_disputes`, about the messages that the user may see."""
    disputes = Prefetch("disputes", disputes_for(user).select_related("user"), "open_disputes")
    return SpellingRule.objects.prefetch_related(disputes)


def corrections_in(message: Message) -> dict[str, str]:
    """Each word that was corrected, with its reading. One that was split has spaces between its parts."""
    written = split_words(mask_numbers(message.text))
    changes = json.loads(message.entry.corrections)
    return {" ".join(written[start:stop]): " ".join(words) for start, stop, words in changes if start < stop}


def rules_about(words: Collection[str]) -> dict[str, SpellingRule | None]:
    """The rule for each corrected word, or else for its longest part, under which it is protected."""
    rules = SpellingRule.objects.in_bulk([*words, *map(_longest_part, words)], field_name="word")
    return {word: rules.get(word) or rules.get(_longest_part(word)) for word in words}


def _longest_part(word: str) -> str:
    return max(word.split(), key=len)


def reject_correction(user: User, message: Message, text: str) -> None:
    """Analysts may protect a word that they saw corrected. About an expert's rule, they only ask."""
    named = " ".join(split_words(text))
    word = next((each for each in corrections_in(message) if named in (each, _longest_part(each))), None)
    if word is None:
        raise InputError(_("That word is not corrected in this message."))
    with changing():
        if not (rule := rules_about([word])[word]):
            save_rule(user, _longest_part(word))
        elif rule.reading:
            rule.disputes.get_or_create(message=message, defaults={"user": user})
