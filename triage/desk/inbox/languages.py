"""The language of a message, and what staff call it."""

from django.conf.locale import LANG_INFO
from django.db.models import Exists
from django.utils.translation import get_language_info

from ingest.languages import message_languages
from ingest.models import Message
from triage.categories.access.visibility import holds_on
from triage.categories.models import Entry

# Each language's own name for itself, where Django does not know it.
NAMES = {"am": "አማርኛ", "ha": "Hausa", "ht": "Kreyòl", "lg": "Luganda", "so": "Soomaali"}


def language_name(code: str) -> str:
    name = NAMES.get(code) or (get_language_info(code)["name_local"] if code in LANG_INFO else code)
    return name if name == code else name[0].upper() + name[1:]


def language_choices(*others: str) -> list[tuple[str, str]]:
    """The line's languages, and any others that are in use."""
    return [(code, language_name(code)) for code in dict.fromkeys([*message_languages(), *others]) if code]


def language_of(message: Message) -> str:
    """Its own, or else the last that is known from its sender's unrestricted messages."""
    if message.entry.language or not message.sender_id:
        return message.entry.language
    theirs = Entry.objects.filter(~Exists(holds_on("pk")), message__sender=message.sender_id).exclude(
        language=""
    )
    return theirs.order_by("pk").values_list("language", flat=True).last() or ""
