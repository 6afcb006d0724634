"""Whom a typed number names. No answer here depends on a message that is hidden from the user."""

from contextlib import suppress

import phonenumbers
from django.db.models import Q
from django.utils.translation import gettext as _

from ingest.models import Gateway, Message, Sender
from ingest.senders import find_senders, read_address
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.visibility import visible_messages
from triage.governance.protection.mentions import without_number


def countries() -> set[str]:
    """The countries whose national numbers may arrive. An empty string is the installation's country."""
    return {"", *Gateway.objects.values_list("country", flat=True)}


def readings(written: str) -> list[str]:
    """A national number has a reading for each gateway's country."""
    return sorted({read_address(written, country).number for country in countries()} - {""})


def choose_reading(by: User | None, written: str) -> str:
    """Erasure cannot be undone, so a number that may name two people is refused."""
    possible = readings(written)
    if not possible:
        raise InputError(_("A phone number is needed."))
    if len(possible) == 1:
        return possible[0]
    known = [reading for reading in possible if any(is_known_to(by, each) for each in senders_at(reading))]
    if len(known) == 1:
        return known[0]
    problem = (
        _("Nothing was erased, because several people matched: %s. Give the number with its country code.")
        if known
        else _(
            "Nothing was erased. Nobody whom you may see matched %s. Give the number with its country code."
        )
    )
    raise InputError(problem % ", ".join(known or possible))


def senders_at(reading: str) -> list[Sender]:
    """Digits that are invalid here may be valid in another country. That counts as a separate reading."""
    others = {sender for other in readings(reading) if other != reading for sender in find_senders(other)}
    return [sender for sender in find_senders(reading) if sender not in others]


def is_known_to(user: User | None, sender: Sender) -> bool:
    """Without a user it is a command, and whoever runs commands can read the whole database."""
    messages = visible_messages(user) if user else Message.objects.all()
    has_other_use = Q(groups__isnull=False) | Q(digests__isnull=False) | Q(staff_contact__isnull=False)
    return (
        messages.filter(sender=sender).exists() or Sender.objects.filter(has_other_use, pk=sender.pk).exists()
    )


def is_whole(reading: str) -> bool:
    """A name, or a number that lacks a digit, may be part of someone else's. No text is searched for it."""
    if not reading.startswith("+"):
        return ":" in reading and read_address(reading).can_reply
    with suppress(phonenumbers.NumberParseException):
        return phonenumbers.is_valid_number(phonenumbers.parse(reading))
    return False


def mentions(text: str, address: str) -> bool:
    """A number with another country's code is someone else's, even if its other digits are the same."""
    read, number = read_address(text).number, read_address(address).number
    if "+" in text and read[1:].isdigit() and number.startswith("+"):
        return read == number
    return read == number or without_number(text, address) != text
