"""Senders who are one person become one. It is here because it moves the rows of many apps."""

import re
from collections import defaultdict
from typing import Any

from cryptography.exceptions import InvalidTag
from django.db import migrations
from django.db.models import Q

from ingest.crypto import decrypt, encrypt, keyed_hash
from ingest.merging import merge_senders, move_hash
from lexicons.numbers import Address, forms_of, parse_address

UNCHANGED = re.compile(r"\+(?!55)\d+")  # Most numbers, which are slow to parse.


def merge_all(apps: Any, schema_editor: Any) -> None:
    Sender = apps.get_model("ingest", "Sender")
    erased = set(Sender.objects.filter(number_encrypted="").values_list("number_hash", flat=True))
    living = Sender.objects.exclude(number_encrypted="").values_list("pk", "number_encrypted")
    people: dict[str, dict[int, Address]] = defaultdict(dict)
    for pk, encrypted in living.iterator():
        try:
            stored = decrypt(encrypted)
        except InvalidTag:  # The key was checked at the start, so this one was stored under a stray key.
            continue
        # No country is given, since we cannot tell whose national number it was.
        address = Address(stored, True) if UNCHANGED.fullmatch(stored) else parse_address(stored)
        was_erased = erased and not erased.isdisjoint(map(keyed_hash, forms_of(address.number)))
        if address.number.startswith("+") and (address.number != stored or was_erased):
            people[address.number][pk] = address
    for number, addresses in people.items():
        _make_one(apps, number, addresses)


def _make_one(apps: Any, number: str, addresses: dict[int, Address]) -> None:
    Sender, key = apps.get_model("ingest", "Sender"), keyed_hash(number)
    hashes = list(map(keyed_hash, forms_of(number)))
    rows = list(Sender.objects.filter(Q(pk__in=list(addresses)) | Q(number_hash__in=hashes)))
    for row in rows:
        if row.pk in addresses and (whatsapp := addresses[row.pk].whatsapp):
            _keep_address(apps, row.pk, whatsapp)
            row.whatsapp_only = True
    person, *others = sorted(rows, key=lambda row: (not row.number_encrypted, row.number_hash != key, row.pk))
    person.number_encrypted, person.can_reply = encrypt(number), True
    if others:
        merge_senders(Sender, person, others)
        apps.get_model("ingest", "PendingMerge").objects.create(sender=person)
    else:
        person.save()
    if person.number_hash != key:
        move_hash(Sender, person, key)


def _keep_address(apps: Any, sender_id: int, value: str) -> None:
    """What this sender wrote, and what waits to go to them, stays with their WhatsApp address."""
    address, _is_new = apps.get_model("ingest", "SenderAddress").objects.get_or_create(
        value_hash=keyed_hash(value), defaults={"sender_id": sender_id, "value_encrypted": encrypt(value)}
    )
    Link = apps.get_model("ingest", "MessageAddress")
    written = apps.get_model("ingest", "Message").objects.filter(sender=sender_id)
    Link.objects.bulk_create(
        Link(message_id=pk, address=address) for pk in written.values_list("pk", flat=True)
    )
    apps.get_model("ingest", "Outgoing").objects.filter(sender=sender_id).update(address=address)


class Migration(migrations.Migration):
    # Every table that points at a sender must exist by now.
    dependencies = [
        ("alerts", "0001_initial"),
        ("announcements", "0001_initial"),
        ("categories", "0001_initial"),
        ("digests", "0001_initial"),
        ("ingest", "0002_people_have_addresses"),
        ("polls", "0001_initial"),
        ("replies", "0001_initial"),
    ]

    operations = [migrations.RunPython(merge_all)]
