"""The deployment's own abbreviations and protected words."""

import json

from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from lexicons.words import split_words
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.masking import mask_numbers
from triage.categories.matrix.ledger import changing
from triage.categories.models import SpellingRule
from triage.categories.reading.spelling import spelling_changed

MOST_RULES = 5000


def save_rule(user: User, word: str, reading: str = "") -> SpellingRule:
    """Old messages with the word are read again."""
    words = split_words(word)
    if len(words) != 1:
        raise InputError(_("Give one word."))
    if reading and not split_words(reading):
        raise InputError(_("The reading needs a letter or digit."))
    with changing():
        if SpellingRule.objects.exclude(word=words[0]).count() >= MOST_RULES:
            raise InputError(_("There can be at most %d spelling rules.") % MOST_RULES)
        rule, _created = SpellingRule.objects.update_or_create(word=words[0], defaults={"reading": reading})
        spelling_changed(words)
        audit(user, "spelling changed")
    return rule


def remove_rule(user: User, rule: SpellingRule) -> None:
    with changing():
        rule.delete()
        spelling_changed([rule.word])
        audit(user, "spelling changed")


def corrections_in(message: Message) -> dict[str, str]:
    """Each word that was corrected, with its reading. The longer half stands for a split word."""
    written = split_words(mask_numbers(message.text))
    changes = json.loads(message.entry.corrections)
    return {
        max(written[start:stop], key=len): " ".join(words)
        for start, stop, words in changes
        if written[start:stop]
    }


def reject_correction(user: User, message: Message, word: str) -> None:
    """Analysts may protect a word that they saw corrected; other rules are for experts."""
    if word not in corrections_in(message):
        raise InputError(_("That word is not corrected in this message."))
    save_rule(user, word)
