"""The language of a message, and the one to answer it in."""

from itertools import takewhile

from django.db.models import Exists, Q

from ingest.languages import language_name, message_languages
from ingest.models import Message
from lexicons.languages import language_codes
from triage.categories.access.visibility import held_among, holds_on
from triage.categories.matrix.ledger import touch
from triage.categories.models import Entry, LanguageSource
from triage.categories.reading.message_language import telling_entries

MOST_FOLLOWING = 200


def language_choices(*others: str) -> list[tuple[str, str]]:
    """The line's languages, and any others that are in use."""
    codes = dict.fromkeys([*language_codes(message_languages()), *others])
    return [(code, language_name(code)) for code in codes if code]


def language_of(message: Message) -> str:
    """Its own if that is more than assumed, or else the last that is known from its case or its sender."""
    entry = message.entry
    if (entry.language and entry.language_source != LanguageSource.ASSUMED) or not message.sender_id:
        return entry.language
    may_tell = ~Exists(holds_on("pk")) | Q(case=entry.case or 0)
    theirs = telling_entries().filter(may_tell, message__sender=message.sender_id)
    return theirs.order_by("pk").values_list("language", flat=True).last() or entry.language


def give_language(message: Message, language: str) -> list[int]:
    """Short texts that came next only followed this one, so they change with it. Gives the ids of all."""
    touch([message.pk], language=language, language_source=LanguageSource.GIVEN)
    later = Entry.objects.filter(message__sender=message.sender_id or 0, pk__gt=message.pk).order_by("pk")
    if held_among([message.pk]):
        later = later.filter(case=message.entry.case or 0)
    sources = later.values_list("pk", "language_source")[:MOST_FOLLOWING]
    following = [pk for pk, _ in takewhile(lambda each: each[1] == LanguageSource.ASSUMED, sources)]
    touch(following, language=language)
    return [message.pk, *following]
