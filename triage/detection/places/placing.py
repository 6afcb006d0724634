"""A message's place: a person's choice, else its position, its text, the gateway's field, its sender's."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, Max

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import holds_on
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Entry, State
from triage.categories.reading.batch import Batch
from triage.core.wakeups import wake
from triage.desk.inbox.cases.rules import route
from triage.desk.inbox.models import Event
from triage.desk.inbox.timeline import record
from triage.detection.places.atlas import Atlas, current_atlas
from triage.detection.places.models import Sweep
from triage.detection.places.positions import places_by_position

STEP = 1000
NEWEST_FIRST = 5000


class PlaceHints(NamedTuple):
    message_id: int
    text: str
    field: str
    sender_id: int | None
    attached: str | None
    is_held: bool = False


def place_new(batch: Batch) -> None:
    atlas, entries = current_atlas(), batch.entries
    if atlas.sites:
        messages = [entry.message for entry in entries]
        places = find_places(
            atlas, [PlaceHints(m.pk, m.text, m.place, m.sender_id, m.attached) for m in messages], {}
        )
        for entry in entries:
            entry.place_id = places[entry.pk]


def find_places(
    atlas: Atlas, messages: list[PlaceHints], chosen: dict[int, int | None]
) -> dict[int, int | None]:
    located = places_by_position(atlas, [each.message_id for each in messages if each.attached])
    places = {each.message_id: located.get(each.message_id) or _named_place(atlas, each) for each in messages}
    places |= chosen
    senders = {message.sender_id for message in messages if not places[message.message_id]} - {None}
    known = _known_places(senders, before=min(places)) if senders else {}
    for message in sorted(messages):
        pk = message.message_id
        if not places[pk] and pk not in chosen:
            places[pk] = known.get(message.sender_id)
        elif message.sender_id and not message.is_held:
            known[message.sender_id] = places[pk]
    return places


def _named_place(atlas: Atlas, message: PlaceHints) -> int | None:
    if place_id := atlas.finder.find(message.text):
        return place_id
    if not message.field:
        return None
    site = atlas.with_pcode(message.field)
    return site.id if site else atlas.finder.find_name(message.field)


def _known_places(sender_ids: Collection[int | None], before: int) -> dict[int | None, int | None]:
    """Returns each sender's last known place. Restricted messages are left out, to keep theirs secret."""
    earlier = Message.objects.filter(
        ~_is_held(), sender__in=sender_ids, pk__lt=before, entry__place__isnull=False
    )
    latest = earlier.values("sender").annotate(last=Max("pk")).values("last")
    return dict(Message.objects.filter(pk__in=latest).values_list("sender", "entry__place"))


def _is_held() -> Exists:
    return Exists(holds_on("pk"))


def correct_place(user: User, message: Message, place_id: int | None, name: str) -> None:
    """The event in the timeline also stops a later sweep from changing the place."""
    with changing():
        touch([message.pk], place_id=place_id)
        record(user, [message.pk], Event.Kind.PLACE, text=name)
        route([message.pk])


def place_again(message_id: int) -> None:
    if current_atlas().sites:
        Sweep.objects.create(after=message_id - 1, last=message_id)
        wake("places.place_old_messages")


def sweep_later() -> None:
    """The newest messages go first. A sweep that was under way goes on, then starts over."""
    last = Entry.objects.aggregate(last=Max("pk"))["last"]
    if last is None:
        return
    waiting = list(Sweep.objects.order_by("-pk"))
    reached = next((sweep.after for sweep in waiting if sweep.last - sweep.after > NEWEST_FIRST), 0)
    Sweep.objects.all().delete()
    ranges = [(0, reached), (reached, last)] + [(last - NEWEST_FIRST, last)] * (last > NEWEST_FIRST)
    for after, up_to in ranges:
        if after < up_to:
            Sweep.objects.create(after=after, last=up_to)
    wake("places.place_old_messages")


def sweep_step() -> int:
    sweep = Sweep.objects.order_by("-pk").first()
    if sweep is None:
        return 0
    atlas = current_atlas()
    entries = Entry.objects.filter(pk__gt=sweep.after, pk__lte=sweep.last, state__lt=State.ERASED)
    # We limit before the join, or PostgreSQL scans the messages from the first at every step.
    step = Entry.objects.filter(pk__in=entries.order_by("pk").values("pk")[:STEP]).order_by("pk")
    hints = ("pk", "message__text", "message__place", "message__sender", "message__attached")
    rows = list(step.values_list(*hints, _is_held(), "place"))
    end = rows[-1][0] if len(rows) == STEP else sweep.last
    before = {row[0]: row[-1] for row in rows}
    corrections = Event.objects.filter(kind=Event.Kind.PLACE, message__gt=sweep.after, message__lte=end)
    corrected = set(corrections.values_list("message", flat=True))
    chosen = {pk: before[pk] for pk in corrected & before.keys()}
    moved = defaultdict(list)
    for pk, place_id in find_places(atlas, [PlaceHints(*row[:-1]) for row in rows], chosen).items():
        if place_id != before[pk]:
            moved[place_id].append(pk)
    # Most steps change no place, and those do not need the ledger's lock.
    with changing() if moved else transaction.atomic():
        if not Sweep.objects.filter(pk=sweep.pk).update(after=end):
            return 1  # The gazetteer changed meanwhile, and a new sweep has taken over.
        Sweep.objects.filter(pk=sweep.pk, last=end).delete()
        free = set(entries.filter(pk__lte=end).values_list("pk", flat=True)) if moved else set()
        free -= set(corrections.values_list("message", flat=True))
        for place_id, message_ids in moved.items():
            touch(free.intersection(message_ids), place_id=place_id)
    return 1
