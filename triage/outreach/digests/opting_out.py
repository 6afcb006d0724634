"""Opt-outs by e-mail. One belongs to the address, and outlasts its digests and a restored backup."""

from django.db import transaction

from ingest import journal
from ingest.crypto import keyed_hash
from triage.outreach.digests.models import Digest, OptOut

UNSUBSCRIBED = "unsubscribed"  # The kind of its lines in the journal.


def hash_of(email: str) -> str:
    return keyed_hash("email", email)


def stopped_hashes() -> set[str]:
    emails = Digest.objects.filter(unsubscribed=True).values_list("email", flat=True)
    return {*map(hash_of, emails), *OptOut.objects.values_list("address_hash", flat=True)}


def set_unsubscribed(address_hash: str, unsubscribed: bool) -> None:
    if unsubscribed != (address_hash in stopped_hashes()):
        journal.append(UNSUBSCRIBED, [{"hash": address_hash, "unsubscribed": unsubscribed}])
    _apply(address_hash, unsubscribed)


def replay_opt_outs() -> None:
    latest = {line["hash"]: line["unsubscribed"] for line in journal.read(UNSUBSCRIBED)}
    for address_hash, unsubscribed in latest.items():
        _apply(address_hash, unsubscribed)


@transaction.atomic
def _apply(address_hash: str, unsubscribed: bool) -> None:
    emails = Digest.objects.filter(sender=None).values_list("pk", "email")
    theirs = [pk for pk, email in emails if hash_of(email) == address_hash]
    Digest.objects.filter(pk__in=theirs).update(unsubscribed=unsubscribed)
    if unsubscribed:
        OptOut.objects.get_or_create(address_hash=address_hash, token="")
    else:
        OptOut.objects.filter(address_hash=address_hash).delete()
