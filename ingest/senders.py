"""One row for each person, however their number is written and whichever address they write from."""

import secrets
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import BigIntegerField, Model, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from ingest.bulk import ids_by, insert_rows
from ingest.crypto import encrypt, keyed_hash
from ingest.id_lists import id_list
from ingest.limits import MAX_FIELD_LENGTH
from ingest.merging import merge_senders, move_hash, unused_pseudonym
from ingest.models import Gateway, PendingMerge, Sender, SenderAddress
from ingest.regional import home_country
from lexicons.errors import InputError
from lexicons.numbers import Address, forms_of, parse_address

SHORTEST_PSEUDONYM = 4
PSEUDONYMS_PER_SENDER = 16
# The tables that say who a sender is. `forget_addresses` clears them, and other erasure leaves them alone.
# `Sender` is among them for the rows that were merged into a person.
IDENTITY_MODELS: list[type[Model]] = [Sender, SenderAddress, PendingMerge]
COLUMNS = ["number_hash", "number_encrypted", "can_reply", "whatsapp_only", "pseudonym"]


class Writer(NamedTuple):
    sender_id: int
    address_id: int | None  # None for the sender's number


def read_address(written: str, country: str = "") -> Address:
    """National numbers are the deployment's, unless `country` is given."""
    return parse_address(written[:MAX_FIELD_LENGTH], country or home_country())


def find_sender(number: str, country: str = "") -> Sender | None:
    return _known_by(hashes_for(read_address(number, country))).first()


def find_senders(written: str) -> list[Sender]:
    """Everyone whom this may name. A national number is read for each gateway's country."""
    countries = {"", *Gateway.objects.values_list("country", flat=True)}
    addresses = {read_address(written, country) for country in countries}
    return list(_known_by([hashed for address in addresses for hashed in hashes_for(address)]))


def senders_with_code(pseudonym: str) -> QuerySet[Sender]:
    """The person who has this code, or had it before a merge."""
    return _people(Sender.objects.filter(pseudonym=pseudonym.upper()))


def addresses_of(sender: Sender) -> list[str]:
    """The number comes first."""
    further = [address.value for address in sender.addresses.order_by("pk")]
    return [sender.number, *further] if sender.number else []


def hashes_for(address: Address) -> list[str]:
    """The keyed hashes under which the owner of this address may be stored. The number's comes first."""
    forms = forms_of(address.number)
    if address.old_form and address.old_form not in forms:
        forms.append(address.old_form)
    return list(map(keyed_hash, forms))


def hashes_of(sender_id: int) -> list[str]:
    """The keyed hashes by which this person is known, in this database and in its backups."""
    hashes = set()
    for row in Sender.objects.filter(Q(pk=sender_id) | Q(merged_into=sender_id)):
        hashes |= {row.number_hash, *map(keyed_hash, forms_of(row.number) if row.number else [])}
    return sorted(filter(None, hashes))


@transaction.atomic
def sender_with_hashes(hashes: Collection[str]) -> Sender:
    """The person known by any of these. If there is none, one is made who has the hashes and no address."""
    person = _merged(hashes) or _keep_hash(min(hashes), None)
    for hashed in sorted(set(hashes) - ids_by(Sender, "number_hash", hashes).keys()):
        _keep_hash(hashed, person)
    return person


def senders_with_addresses() -> QuerySet[Sender]:
    return Sender.objects.exclude(number_encrypted="")


def forget_addresses(sender_ids: Collection[int]) -> None:
    """A person with a STOP, a contact rule or a block keeps their keyed hashes, so that it still applies."""
    listed = id_list(sender_ids)
    SenderAddress.objects.filter(sender__in=listed).delete()
    senders = Sender.objects.filter(pk__in=listed)
    senders.filter(opted_out=False, blocked=False, contact_rule=Sender.ContactRule.TEXT).only("pk").delete()
    for sender in Sender.objects.filter(Q(pk__in=listed) | Q(merged_into__in=listed)):
        sender.number_encrypted, sender.can_reply, sender.whatsapp_only = "", False, False
        sender.pseudonym = unused_pseudonym()
        sender.save()


def sender_for(number: str, country: str = "") -> Sender:
    """The sender with this address, made if need be. Staff and subscribers are senders too."""
    address = read_address(number, country)
    if not address.number:
        raise InputError(_("A phone number is needed."))
    return Sender.objects.get(pk=sender_ids([address])[address.number])


def sender_ids(addresses: Iterable[Address]) -> dict[str, int]:
    """Ids by number. Senders who are new are made."""
    return {address.number: writer.sender_id for address, writer in writers(addresses).items()}


def writers(addresses: Iterable[Address]) -> dict[Address, Writer]:
    """The person and the stored address for each of these, both made if need be."""
    hashed = {address: keyed_hash(address.number) for address in addresses if address.number}
    # Most senders are known and write by SMS. They need only this query.
    ids = ids_by(Sender, "number_hash", hashed.values(), where="number_encrypted <> '' AND NOT whatsapp_only")
    further = {address: keyed_hash(address.whatsapp) for address in hashed if address.whatsapp}
    with transaction.atomic(savepoint=False):
        ids |= _find_or_make([each for each in hashed if each.old_form or hashed[each] not in ids], ids)
        address_ids = ids_by(SenderAddress, "value_hash", further.values())
        if new := {further[each]: each for each in further if further[each] not in address_ids}:
            rows = [(key, encrypt(new[key].whatsapp), ids[hashed[new[key]]]) for key in sorted(new)]
            columns = ["value_hash", "value_encrypted", "sender_id"]
            insert_rows(SenderAddress, columns, rows, skip_conflicts=True)
            address_ids |= ids_by(SenderAddress, "value_hash", new)
    return {each: Writer(ids[key], address_ids.get(further.get(each))) for each, key in hashed.items()}


def _find_or_make(addresses: list[Address], known: dict[str, int]) -> dict[str, int]:
    """Ids by the hash of the number. The rows of the `known` are complete, but may have others to merge."""
    if not addresses:
        return {}
    forms: dict[str, set[str]] = {}
    chosen: dict[str, Address] = {}
    for address in addresses:
        key, *others = hashes_for(address)
        forms.setdefault(key, {key}).update(others)
        if key not in chosen or not address.whatsapp:
            chosen[key] = address
    stored = ids_by(Sender, "number_hash", set().union(*forms.values()))
    ids = _make({key: chosen[key] for key in forms if forms[key].isdisjoint(stored)})
    if len(ids) == len(forms):
        return ids
    # Each message by WhatsApp or from an old form of a number reaches this point. Few change anything.
    by_whatsapp = [key for key in forms if key in stored and chosen[key].whatsapp]
    live = ids_by(Sender, "number_hash", by_whatsapp, where="number_encrypted <> ''")
    live |= {key: known[key] for key in forms if key in known}
    others = [hashed for key in live for hashed in forms[key] - {key} if hashed in stored]
    unmerged = ids_by(Sender, "number_hash", others, where="merged_into_id IS NULL")
    ids |= {key: pk for key, pk in live.items() if forms[key].isdisjoint(unmerged)}
    # Sorted, so that two transactions never wait for each other's senders.
    return ids | {key: _recognise(chosen[key], forms[key]) for key in sorted(forms.keys() - ids.keys())}


def _make(new: dict[str, Address]) -> dict[str, int]:
    """Creates senders, but skips those that another process has just created."""
    ids: dict[str, int] = {}
    missing, digits = sorted(new), 0
    while missing:
        digits = digits + 1 if digits else _pseudonym_digits(len(missing))
        rows = [
            (key, encrypt(new[key].number), new[key].can_reply, bool(new[key].whatsapp), _pseudonym(digits))
            for key in missing
        ]
        ids.update(insert_rows(Sender, COLUMNS, rows, skip_conflicts=True, returning=["number_hash", "id"]))
        # A row was skipped if its pseudonym is taken, or if the sender is there after all.
        skipped = set(missing) - ids.keys()
        missing = sorted(skipped - ids_by(Sender, "number_hash", skipped).keys())
    return ids


def _recognise(address: Address, hashes: Collection[str]) -> int:
    """Gives this address to the person whom we know by any of its hashes, who may have been erased."""
    key = keyed_hash(address.number)
    person = _merged(hashes)
    if person is None:  # They were erased a moment ago.
        return _find_or_make([address], {})[key]
    if person.number_hash != key:
        move_hash(Sender, person, key)
    was_whatsapp_only = person.whatsapp_only or not person.number_encrypted
    Sender.objects.filter(pk=person.pk).update(
        number_encrypted=encrypt(address.number),
        can_reply=address.can_reply,
        whatsapp_only=was_whatsapp_only and bool(address.whatsapp),
    )
    return person.pk


def _merged(hashes: Collection[str]) -> Sender | None:
    """The one person whom these hashes name. If they name several, those become one."""
    people = list(_known_by(hashes).select_for_update(no_key=True))
    if not people:
        return None
    person, *others = people
    if others:
        merge_senders(Sender, person, others)
        PendingMerge.objects.create(sender=person)
    return person


def _known_by(hashes: Collection[str]) -> QuerySet[Sender]:
    return _people(Sender.objects.filter(number_hash__in=hashes))


def _people(rows: QuerySet[Sender]) -> QuerySet[Sender]:
    """The people to whom these rows lead. Those who still have an address come first."""
    people = Sender.objects.filter(
        pk__in=rows.values(person=Coalesce("merged_into", "pk", output_field=BigIntegerField()))
    )
    return people.alias(is_erased=Q(number_encrypted="")).order_by("is_erased", "pk")


def _keep_hash(hashed: str, person: Sender | None) -> Sender:
    return Sender.objects.create(
        number_hash=hashed, merged_into=person, can_reply=False, pseudonym=unused_pseudonym()
    )


def _pseudonym_digits(newcomers: int) -> int:
    """Pseudonyms are random, so they say nothing of the number, and grow as senders get many."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT max(id) FROM {Sender._meta.db_table}")
        senders = (cursor.fetchone()[0] or 0) + newcomers
    return max(SHORTEST_PSEUDONYM, len(f"{senders * PSEUDONYMS_PER_SENDER:X}"))


def _pseudonym(digits: int) -> str:
    return secrets.token_hex(digits)[:digits].upper()
