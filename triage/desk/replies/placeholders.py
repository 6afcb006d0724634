"""Fills `{reference}` and `{place}` into a text."""

import re

from django.utils.translation import gettext as _

from ingest.models import Message
from ingest.outbox import sendable
from lexicons.errors import InputError
from triage.categories.access.masking import mask_numbers

NAMES = ("reference", "place")
PLACEHOLDER = re.compile(r"\{\s*(\w+)\s*\}")
SENTENCE_END = re.compile(r"(?<=[.!?؟።।])(?=\s)|(?=\n)")


def check_wording(text: str) -> None:
    for name in PLACEHOLDER.findall(text):
        if name.lower() not in NAMES:
            raise InputError(_("A text can take {reference} and {place}, but not {%s}.") % name[:40])
    sendable(text)


def fill(text: str, message: Message) -> str:
    """A sentence with `{place}` is left out if the place is not known.

    The reference is that of the message's case. Without a case, it is the one that its case would get.
    """
    if not PLACEHOLDER.search(text):
        return text
    place = str(message.entry.place or mask_numbers(message.place))
    values = {"reference": f"#{message.entry.case or message.pk}", "place": place}
    sentences = SENTENCE_END.split(text)
    kept = (each for each in sentences if place or "place" not in map(str.lower, PLACEHOLDER.findall(each)))
    return PLACEHOLDER.sub(lambda found: values.get(found[1].lower(), found[0]), "".join(kept)).strip()
