"""Why a message is held, in words. It is worked out when shown, so that no copy of a text is stored."""

import json

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ingest.models import Message
from lexicons.keywords import match_spans
from triage.categories.access.masking import mask_numbers
from triage.categories.matrix.vocabulary import stemmer
from triage.categories.models import Cause, Restriction
from triage.categories.screen.screening import current_screen

KIND_NAMES = {
    "abuse": gettext_lazy("Sexual and domestic violence"),
    "children": gettext_lazy("Violence against children"),
    "self-harm": gettext_lazy("Self-harm"),
    "exploitation": gettext_lazy("Exploitation by aid staff"),
    "fraud": gettext_lazy("Fraud"),
}


def reason_for(hold: Restriction, message: Message) -> str:
    texts = [mask_numbers(text) for text in (message.text, message.entry.translation)]
    if hold.cause == Cause.SCREEN:
        if words := current_screen(with_encoder=False).telling_words(texts):
            return _("It reads like a sensitive report, mainly for these words: %s.") % ", ".join(words)
        return _("It reads like a sensitive report.")
    if hold.cause in (Cause.KEYWORD, Cause.SPELLING):
        return _keyword_reason(hold, texts, json.loads(message.entry.corrections))
    return {
        Cause.PERSON: _("A member of staff restricted it."),
        Cause.SENDER: _("An earlier message from the same sender is held."),
        Cause.MODEL: _("It is like the messages that were accepted into this category."),
        Cause.UNREADABLE: _("It could not be read, so it may be sensitive."),
    }[Cause(hold.cause)]


def _keyword_reason(hold: Restriction, texts: list[str], corrections: list) -> str:
    keywords = [keyword for keyword in hold.category.patterns() if keyword.strength != "hint"]
    written, translated, corrected = match_spans(
        [*texts, texts[0]], [[], [], corrections], keywords, stemmer()
    )
    if written:
        return _("It has the keyword “%s”.") % written[0][2].text
    if translated:
        return _("Its translation has the keyword “%s”.") % translated[0][2].text
    if corrected:
        start, end, keyword = corrected[0]
        words = {"written": texts[0][start:end], "keyword": keyword.text}
        return _("“%(written)s” was read as the keyword “%(keyword)s”.") % words
    return _("It matched a keyword. The list or the text has changed since.")
