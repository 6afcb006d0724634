"""One row for each person, however their number is written."""

import re
import secrets
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

import phonenumbers
from django.conf import settings
from django.db import connection
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _

from ingest.bulk import ids_by, insert_rows
from ingest.crypto import encrypt, keyed_hash
from ingest.limits import MAX_FIELD_LENGTH
from ingest.models import Gateway, Sender
from lexicons.errors import InputError

PHONE_NUMBER = re.compile(r"\+?[\d\s().\-/]+")
INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
CHANNEL_ADDRESS = re.compile(r"[a-z]+:\S+")  # such as RapidPro's whatsapp:256772123456
SHORTEST_NATIONAL_NUMBER = 7
SHORTEST_PSEUDONYM = 4
PSEUDONYMS_PER_SENDER = 16
# The tables that say who a sender is. `forget_addresses` clears them, and other erasure leaves them alone.
IDENTITY_MODELS: list[type[Model]] = []
COLUMNS = ["number_hash", "number_encrypted", "can_reply", "pseudonym"]


class Address(NamedTuple):
    number: str
    can_reply: bool


def read_address(written: str, country: str = "") -> Address:
    """A phone number in E.164 where it is one. A name or short code stays, and cannot be replied to."""
    return _read_address(written[:MAX_FIELD_LENGTH], country or settings.COUNTRY)


@lru_cache(maxsize=20_000)
def _read_address(written: str, country: str) -> Address:
    written = INVISIBLE.sub("", written).strip().removeprefix("tel:").strip()
    if not PHONE_NUMBER.fullmatch(written):
        return Address(written, bool(CHANNEL_ADDRESS.fullmatch(written)))
    digits = phonenumbers.normalize_digits_only(written)
    if written.startswith("+"):
        number = _parse(f"+{digits}", "")
    else:
        number = _parse(digits, country)
        # Many gateways drop the plus sign, from foreign numbers too. No country's code starts with 0.
        abroad = digits.removeprefix("00")
        if not abroad.startswith("0") and not (number and phonenumbers.is_valid_number(number)):
            foreign = _parse(f"+{abroad}", "")
            if foreign and (phonenumbers.is_valid_number(foreign) or (not number and len(digits) > 10)):
                number = foreign
    if number:
        return Address(phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164), True)
    # With no country to go by, the gateway may still know a national number.
    return Address(digits, not country and len(digits) >= SHORTEST_NATIONAL_NUMBER)


def find_sender(number: str, country: str = "") -> Sender | None:
    return Sender.objects.filter(number_hash=keyed_hash(read_address(number, country).number)).first()


def find_senders(written: str) -> list[Sender]:
    """Everyone whom this may name. A national number is read for each gateway's country."""
    countries = {"", *Gateway.objects.values_list("country", flat=True)}
    return list(filter(None, {find_sender(written, country) for country in countries}))


def addresses_of(sender: Sender) -> list[str]:
    return [sender.number] if sender.number else []


def hashes_of(sender_id: int) -> list[str]:
    """The keyed hashes by which this person is known, in this database and in its backups."""
    return list(filter(None, Sender.objects.filter(pk=sender_id).values_list("number_hash", flat=True)))


def sender_with_hashes(hashes: Collection[str]) -> Sender:
    """The person known by any of these. If there is none, one is made who has the hashes and no address."""
    known = Sender.objects.filter(number_hash__in=hashes).first()
    return known or Sender.objects.create(number_hash=min(hashes), can_reply=False, pseudonym=_pseudonym(10))


def senders_with_addresses() -> QuerySet[Sender]:
    return Sender.objects.exclude(number_encrypted="")


def forget_addresses(sender_ids: Collection[int]) -> None:
    """A STOP, a contact rule or a block must go on holding, so of those the keyed hashes stay."""
    senders = Sender.objects.filter(pk__in=sender_ids)
    senders.filter(opted_out=False, blocked=False, contact_rule=Sender.ContactRule.TEXT).delete()
    for sender in senders:
        sender.number_encrypted, sender.can_reply, sender.pseudonym = "", False, _pseudonym(10)
        sender.save()


def sender_for(number: str, country: str = "") -> Sender:
    """The sender with this number, made if need be. Staff and subscribers are senders too."""
    address = read_address(number, country)
    if not address.number:
        raise InputError(_("A phone number is needed."))
    return Sender.objects.get(pk=sender_ids([address])[address.number])


def sender_ids(addresses: Iterable[Address]) -> dict[str, int]:
    """Ids by number. Senders who are new are made."""
    by_hash = {keyed_hash(address.number): address for address in addresses if address.number}
    ids = ids_by(Sender, "number_hash", by_hash, where="number_encrypted <> ''")
    digits = 0
    # Sorted, so that two transactions never wait for each other's senders.
    while missing := sorted(by_hash.keys() - ids.keys()):
        digits = digits + 1 if digits else _pseudonym_digits(len(missing))
        rows = [
            (hashed, encrypt(by_hash[hashed].number), by_hash[hashed].can_reply, _pseudonym(digits))
            for hashed in missing
        ]
        ids.update(insert_rows(Sender, COLUMNS, rows, skip_conflicts=True, returning=["number_hash", "id"]))
        # A row was skipped if its pseudonym is taken, or if the sender is there after all: just made
        # by another process, or erased but for a STOP or a contact rule.
        for hashed, pk in ids_by(Sender, "number_hash", by_hash.keys() - ids.keys()).items():
            ids[hashed], (number, can_reply) = pk, by_hash[hashed]
            erased = Sender.objects.filter(pk=pk, number_encrypted="")
            erased.update(number_encrypted=encrypt(number), can_reply=can_reply)
    return {by_hash[hashed].number: pk for hashed, pk in ids.items()}


def _parse(written: str, country: str) -> phonenumbers.PhoneNumber | None:
    try:
        number = phonenumbers.parse(written, country or None)
    except phonenumbers.NumberParseException:
        return None
    possible = (
        phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    )
    return number if possible else None


def _pseudonym_digits(newcomers: int) -> int:
    """Pseudonyms are random, so they say nothing of the number, and grow as senders get many."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT max(id) FROM {Sender._meta.db_table}")
        senders = (cursor.fetchone()[0] or 0) + newcomers
    return max(SHORTEST_PSEUDONYM, len(f"{senders * PSEUDONYMS_PER_SENDER:X}"))


def _pseudonym(digits: int) -> str:
    return secrets.token_hex(digits)[:digits].upper()
