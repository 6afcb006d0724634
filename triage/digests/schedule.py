"""Who gets which digest, and when."""

from datetime import UTC, datetime, time, timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.senders import read_address, sender_for
from ingest.tables.reader import Upload, read_table
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.digests.models import Digest
from triage.places.atlas import current_atlas

MAX_DIGESTS = 2000


def next_turn(digest: Digest, after: datetime) -> datetime:
    """By the clock on the wall, so that summer time does not move it."""
    zone, today = timezone.get_default_timezone(), timezone.localdate(after)
    days = (today + timedelta(days=ahead) for ahead in range(9))
    turns = (
        datetime.combine(day, time(digest.hour), zone).astimezone(UTC)
        for day in days
        if digest.weekday in (None, day.weekday())
    )
    return next(turn for turn in turns if turn > after)


@transaction.atomic
def add_digest(user: User, address: str, place: str = "", officer: str = "", **choices: Any) -> Digest:
    """An address that already gets this place's digest keeps it, with the new schedule."""
    site = current_atlas().resolve_optional(place)
    who = {"place_id": site.id if site else None, **_recipient(address)}
    digest = Digest.objects.filter(**who).first() or Digest(**who)
    if digest.pk is None and Digest.objects.count() >= MAX_DIGESTS:
        raise InputError(_("There can be up to %d digests.") % MAX_DIGESTS)
    return change_digest(user, digest, officer=officer[:80] or digest.officer, **choices)


def change_digest(user: User, digest: Digest, **choices: Any) -> Digest:
    for name, value in choices.items():
        setattr(digest, name, value)
    changed = set(choices)
    if digest.pk is None or changed & {"weekday", "hour", "paused"}:
        digest.due_at = next_turn(digest, timezone.now())
        changed.add("due_at")
    # Only these fields, so as not to undo what a worker has just recorded as sent.
    digest.save(update_fields=changed if digest.pk else None)
    audit(user, "digest set", f"digest {digest.pk}")
    return digest


@transaction.atomic
def import_officers(user: User, upload: Upload, **choices: Any) -> int:
    """All or none. A row with a number and an e-mail address gets both digests."""
    table = read_table(upload, ("place",), ("sender", "email", "name", "officer"))
    count = 0
    for index, row in enumerate(table):
        addresses = list(filter(None, (row["sender"], row["email"])))
        if not addresses or not row["place"]:
            raise table.error(index, _("it needs a place, and a phone number or an e-mail address"))
        for address in addresses:
            try:
                add_digest(user, address, row["place"], row["officer"] or row["name"], **choices)
            except InputError as error:
                raise table.error(index, str(error).removesuffix(".")) from None
        count += len(addresses)
    return count


def _recipient(address: str) -> dict[str, Any]:
    if "@" not in address:
        if not read_address(address).can_reply:
            raise InputError(_("This is neither a phone number that can be texted nor an e-mail address."))
        return {"sender": sender_for(address)}
    try:
        Digest._meta.get_field("email").run_validators(address)
    except ValidationError:
        raise InputError(_("This is not an e-mail address.")) from None
    if not settings.EMAIL_ENABLED:
        raise InputError(_("E-mail is not set up on this server."))
    email = address.lower()
    return {"email": email, "unsubscribed": Digest.objects.filter(email=email, unsubscribed=True).exists()}
