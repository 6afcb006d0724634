"""Who gets which digest, and when."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from functools import cache
from typing import Any, NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.regional import local_zone
from ingest.senders import read_address, sender_ids
from ingest.tables.reader import Upload, read_table
from lexicons.errors import InputError
from lexicons.numbers import Address
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.detection.places.atlas import current_atlas
from triage.outreach.digests.models import Digest
from triage.outreach.digests.opting_out import hash_of, stopped_hashes

MAX_DIGESTS = 2000


class Subscriber(NamedTuple):
    place_id: int | None
    phone: Address
    email: str
    officer: str


def next_due_time(digest: Digest, after: datetime) -> datetime:
    """The hour is in local time, so that summer time does not move it."""
    zone, today = local_zone(), timezone.localdate(after, local_zone())
    days = (today + timedelta(days=ahead) for ahead in range(9))
    turns = (
        datetime.combine(day, time(digest.hour), zone).astimezone(UTC)
        for day in days
        if digest.weekday in (None, day.weekday())
    )
    return next(turn for turn in turns if turn > after)


def add_digest(user: User, address: str, place: str = "", officer: str = "", **choices: Any) -> Digest:
    site = current_atlas().resolve_optional(place)
    subscriber = Subscriber(site.id if site else None, *_parse_address(address), officer)
    return _subscribe(user, [subscriber], choices)[0]


def change_digest(user: User, digest: Digest, **choices: Any) -> Digest:
    digest.save(update_fields=_apply(digest, choices))
    audit(user, "digest set", f"digest {digest.pk}")
    return digest


def import_officers(user: User, upload: Upload, **choices: Any) -> int:
    """Imports every row or none. A row with a number and an e-mail address gets both digests."""
    table = read_table(upload, ("place",), ("sender", "email", "name", "officer"), max_rows=MAX_DIGESTS)
    find_place, subscribers = cache(current_atlas().resolve), []
    for index, row in enumerate(table):
        addresses = list(filter(None, (row["sender"], row["email"])))
        if not addresses or not row["place"]:
            raise table.error(index, _("it needs a place, and a phone number or an e-mail address"))
        try:
            place_id, officer = find_place(row["place"]).id, row["officer"] or row["name"]
            subscribers += [Subscriber(place_id, *_parse_address(address), officer) for address in addresses]
        except InputError as error:
            raise table.error(index, str(error).removesuffix(".")) from None
    _subscribe(user, subscribers, choices)
    return len(subscribers)


@transaction.atomic
def _subscribe(user: User, subscribers: Sequence[Subscriber], choices: dict[str, Any]) -> list[Digest]:
    """An address that already gets a place's digest keeps it, with the new schedule."""
    senders = sender_ids(each.phone for each in subscribers)
    digests = {
        (each.place_id, each.sender_id, each.email): each
        for each in Digest.objects.order_by().select_for_update()
    }
    stopped = stopped_hashes()
    chosen = {}
    for place_id, phone, email, officer in subscribers:
        key = place_id, senders.get(phone.number), email
        if key not in digests:
            digests[key] = Digest(
                place_id=place_id, sender_id=key[1], email=email, unsubscribed=hash_of(email) in stopped
            )
        chosen[key] = digests[key]
        chosen[key].officer = officer[:80] or chosen[key].officer
    if len(digests) > MAX_DIGESTS:
        raise InputError(_("There can be up to %d digests.") % MAX_DIGESTS)
    saved = list(chosen.values())
    changed = {"officer"}.union(*(_apply(digest, choices) for digest in saved))
    Digest.objects.bulk_create(saved, update_conflicts=True, unique_fields=["id"], update_fields=changed)
    audit(user, "digest set", f"digest {saved[0].pk}" if len(saved) == 1 else f"{len(saved)} digests")
    return saved


def _apply(digest: Digest, choices: dict[str, Any]) -> set[str]:
    """Gives the fields that changed. Saving others could undo what a worker has just recorded as sent."""
    for name, value in choices.items():
        setattr(digest, name, value)
    if digest.pk and not choices.keys() & {"weekday", "hour", "paused"}:
        return set(choices)
    digest.due_at = next_due_time(digest, timezone.now())
    return {*choices, "due_at"}


def _parse_address(address: str) -> tuple[Address, str]:
    """Returns a phone number and an e-mail address. One of the two is empty."""
    if "@" not in address:
        if not (phone := read_address(address)).can_reply:
            raise InputError(_("This is neither a phone number that can be texted nor an e-mail address."))
        return phone, ""
    try:
        Digest._meta.get_field("email").run_validators(address)
    except ValidationError:
        raise InputError(_("This is not an e-mail address.")) from None
    if not settings.EMAIL_ENABLED:
        raise InputError(_("E-mail is not set up on this server."))
    return Address("", False), address.lower()
