"""Who may be texted, and the queue. A text is committed here; `sending` hands it to the gateway later."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from ingest.adapters.registry import adapter_for
from ingest.crypto import keyed_hash
from ingest.destinations import Destinations
from ingest.gateways import lock
from ingest.intake import storable
from ingest.limits import MAX_CHAT_LENGTH, MAX_SEGMENTS, MAX_TEXT_LENGTH
from ingest.models import Gateway, Message, Outgoing, Sender, random_token
from ingest.receipts import TROUBLED, set_state
from ingest.segments import count_segments
from ingest.signals import resending, text_queued
from lexicons.errors import InputError
from lexicons.numbers import channel_of

Purpose, State = Outgoing.Purpose, Outgoing.State
Result = TypeVar("Result")
Veto = Callable[[Sender], str | None]

PRIORITIES = {purpose: priority for priority, purpose in enumerate(Purpose.values)}
TEXTS_AT_ONCE = 100  # Few enough that the write lock is soon free for incoming messages.
LIFETIME = timedelta(hours=24)
# The limit on automatic texts to one number in a period. A reply from staff starts the count again.
ROBOT_LIMITS = {3: timedelta(days=1), 10: timedelta(days=30)}

_vetoes: list[Veto] = []


class Addressee(NamedTuple):
    sender_id: int | None
    in_reply_to: Message | None = None

    @property
    def came_by(self) -> int | None:
        return self.in_reply_to.gateway_id if self.in_reply_to else None


def veto(check: Veto) -> Veto:
    """Register `check(sender)`, which gives a reason to hold back bulk and automatic texts, or None."""
    _vetoes.append(check)
    return check


def why_not(sender: Sender | None, purpose: str = Purpose.REPLY) -> str | None:
    """The reason why this person must not be texted. It is asked on queueing, and again on sending."""
    if sender is None or not sender.can_reply or not sender.number_encrypted:
        return _("The sender has no number that can be texted.")
    if sender.opted_out:
        return _("The sender has opted out with STOP.")
    if sender.contact_rule == Sender.ContactRule.CALL:
        return _("The sender may be called, but not texted.")
    if sender.contact_rule == Sender.ContactRule.NEVER:
        return _("The sender must not be contacted.")
    if sender.blocked:
        return _("The sender is blocked.")
    if purpose in (Purpose.BULK, Purpose.AUTOMATIC):
        return next(filter(None, (check(sender) for check in _vetoes)), None)
    return None


def route(sender: Sender, in_reply_to: Message | None = None, purpose: str = Purpose.REPLY) -> Gateway:
    return _or_raise(routes([Addressee(sender.pk, in_reply_to)], purpose)[0])


def routes(addressees: Sequence[Addressee], purpose: str = Purpose.REPLY) -> list[Gateway | InputError]:
    """The gateway that the message came by, or else that the sender last used, or else the default."""
    gateways = {gateway.pk: gateway for gateway in Gateway.objects.order_by("-is_default", "pk")}
    sending = [pk for pk, gateway in gateways.items() if can_send(gateway)]
    last = _last_gateways(
        [each.sender_id for each in addressees if not each.came_by and purpose != Purpose.ALERT]
    )

    def choose(addressee: Addressee) -> Gateway | InputError:
        pk = addressee.came_by or last.get(addressee.sender_id) or next(iter(sending), None)
        if pk is None:
            return InputError(_("No gateway is set up to send."))
        if pk not in sending:
            return InputError(_("The gateway %s is not set up to send.") % gateways[pk].name)
        return gateways[pk]

    return list(map(choose, addressees))


def _last_gateways(sender_ids: Collection[int | None]) -> dict[int | None, int]:
    # Only the sender is named in SQL, or a database may walk through everyone's messages by another index.
    written = Message.objects.filter(sender__in=sender_ids).values_list("pk", "sender", "gateway")
    return {sender_id: gateway_id for _pk, sender_id, gateway_id in sorted(written) if gateway_id}


def unreachable(messages: Sequence[Message]) -> dict[int, str]:
    """The messages to which no gateway can carry a reply, each with the reason."""
    ways = routes([Addressee(message.sender_id, message) for message in messages])
    reasons = {
        each.pk: str(way) for each, way in zip(messages, ways, strict=True) if isinstance(way, InputError)
    }
    # The gateway that brought an SMS can answer it, so only the other messages need a closer look.
    unsure = [
        (each, each.sender, way)
        for each, way in zip(messages, ways, strict=True)
        if each.sender and (each.channel or not each.gateway_id) and isinstance(way, Gateway)
    ]
    if not unsure:
        return reasons
    destinations = Destinations([sender for _message, sender, _gateway in unsure])
    for message, sender, gateway in unsure:
        if isinstance(to := destinations.choose(sender, gateway, Purpose.REPLY, message), InputError):
            reasons[message.pk] = str(to)
    return reasons


def can_send(gateway: Gateway) -> bool:
    return gateway.enabled and adapter_for(gateway).can_send


def sendable(text: str, *, is_chat: bool = False) -> tuple[str, int]:
    """The text as it would go, and how many SMS it takes. A preview asks this too, so the two agree."""
    text = storable(text[:MAX_TEXT_LENGTH]).strip()
    if not text:
        raise InputError(_("The text is empty."))
    if is_chat and len(text) <= MAX_CHAT_LENGTH:
        return text, 0
    if is_chat:
        raise InputError(_("The text is too long: it may have up to %d characters.") % MAX_CHAT_LENGTH)
    segments = count_segments(text)
    if segments > MAX_SEGMENTS:
        raise InputError(_("The text is too long: it may take up to %d SMS.") % MAX_SEGMENTS)
    return text, segments


def queue_text(
    sender: Sender | None,
    text: str,
    purpose: str = Purpose.REPLY,
    *,
    in_reply_to: Message | None = None,
    **options: Any,
) -> Outgoing:
    """Queue one text, or raise InputError with the reason."""
    return _or_raise(
        queue_texts([Addressee(sender.pk if sender else None, in_reply_to)], text, purpose, **options)[0]
    )


def queue_texts(
    addressees: Sequence[Addressee],
    text: str,
    purpose: str,
    *,
    author_id: int | None = None,
    key: str = "",
    expires_at: datetime | None = None,
    gateway: Gateway | None = None,
) -> list[Outgoing | InputError]:
    """Returns the text or a refusal for each of up to `TEXTS_AT_ONCE` people. A `key` is queued once."""
    wording = cache(partial(sendable, text))
    keys = {each.sender_id: keyed_hash(str(each.sender_id), key) for each in addressees if key}
    draft = partial(
        Outgoing,
        purpose=purpose,
        priority=PRIORITIES[purpose],
        author_id=author_id,
        expires_at=expires_at or timezone.now() + LIFETIME,
    )
    with transaction.atomic():
        # The lock makes two callers take turns, and shows a STOP that came since the caller looked.
        locked = Sender.objects.select_for_update(no_key=True).order_by("pk")
        senders: dict[int | None, Sender] = {
            each.pk: each for each in locked.filter(pk__in=[pk for pk, _message in addressees if pk])
        }
        earlier: dict[int | None, Outgoing] = {
            each.sender_id: each for each in Outgoing.objects.filter(key__in=keys.values())
        }
        ways = [gateway] * len(addressees) if gateway else routes(addressees, purpose)
        destinations = Destinations(list(senders.values()))
        results: list[Outgoing | InputError] = []
        for (pk, in_reply_to), way in zip(addressees, ways, strict=True):
            sender = senders.get(pk)
            if pk in earlier:
                results.append(earlier[pk])
            elif reason := why_not(sender, purpose):
                results.append(InputError(reason))
            elif purpose == Purpose.AUTOMATIC and sender and _may_be_a_robot(sender):
                results.append(
                    InputError(_("This number has had too many automatic texts; it may be a machine."))
                )
            elif isinstance(way, InputError):
                results.append(way)
            elif isinstance(to := destinations.choose(senders[pk], way, purpose, in_reply_to), InputError):
                results.append(to)
            else:
                body, segments = wording(is_chat=bool(to or channel_of(senders[pk].number)))
                going = {"gateway": way, "sender": sender, "address": to, "in_reply_to": in_reply_to}
                results.append(draft(text=body, segments=segments, key=keys.get(pk), **going))
        if Outgoing.objects.bulk_create(
            each for each in results if isinstance(each, Outgoing) and not each.pk
        ):
            transaction.on_commit(lambda: text_queued.send_robust(Outgoing))
    return results


def _or_raise(result: Result | InputError) -> Result:
    if isinstance(result, InputError):
        raise result
    return result


def resend(outgoing: Outgoing) -> None:
    """Queues a text again at a user's request, if it failed, expired or has an unknown result."""
    with transaction.atomic():
        gateway = lock(outgoing.gateway_id)
        outgoing.refresh_from_db()
        if outgoing.state not in TROUBLED:
            raise InputError(_("Only a text that failed, expired or is unknown can be sent again."))
        if reason := why_not(outgoing.sender, outgoing.purpose):
            raise InputError(reason)
        # A new reference keeps late reports on the old attempt away. The old one prevents a second SMS.
        outgoing.may_have_gone = outgoing.state == State.UNKNOWN and adapter_for(gateway).deduplicates
        if not outgoing.may_have_gone:
            outgoing.reference = random_token()
        outgoing.gateway_status, outgoing.attempts, outgoing.attempted_at = "", 0, None
        outgoing.next_attempt_at, outgoing.expires_at = timezone.now(), timezone.now() + LIFETIME
        resending.send(Outgoing, outgoing=outgoing)
        outgoing.save(force_update=True)
        outgoing.receipts.all().delete()
        set_state(outgoing, State.QUEUED)
        transaction.on_commit(lambda: text_queued.send_robust(Outgoing))


def cancel(texts: QuerySet[Outgoing]) -> int:
    """Withdraws the texts that are still queued, and returns how many there were."""
    queued = texts.filter(state=State.QUEUED)
    unsure = queued.filter(may_have_gone=True).update(
        state=State.UNKNOWN, reason=gettext_noop("Cancelled, but it may have gone.")
    )
    return unsure + queued.update(state=State.FAILED, reason=gettext_noop("Cancelled."))


def _may_be_a_robot(sender: Sender) -> bool:
    texts = sender.outgoing.filter(purpose__in=[Purpose.AUTOMATIC, Purpose.REPLY]).order_by("-pk")
    latest = list(texts.values_list("purpose", "created_at")[: max(ROBOT_LIMITS)])
    return any(
        len(latest) >= count
        and all(purpose == Purpose.AUTOMATIC for purpose, _at in latest[:count])
        and latest[count - 1][1] > timezone.now() - period
        for count, period in ROBOT_LIMITS.items()
    )
