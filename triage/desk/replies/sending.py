"""Replies from staff, to one sender or to many."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Exists
from django.utils.translation import gettext as _

from ingest.models import Message, Outgoing
from ingest.outbox import TEXTS_AT_ONCE, Addressee, queue_text, queue_texts, unreachable, why_not
from ingest.segments import count_segments
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.restrictions import confirmed_holds
from triage.categories.access.visibility import holds_on, is_visible_to, visible_messages, worked_categories
from triage.core.errors import ConflictError
from triage.desk.inbox.cases import set_outcome
from triage.desk.inbox.models import Case, Outcome
from triage.desk.replies.models import ReplyTemplate


def obstacle(message: Message) -> str | None:
    """Why this message cannot be answered by SMS, if anything."""
    return why_not(message.sender) or unreachable([message]).get(message.pk)


def reply(user: User, message: Message, text: str, key: str = "") -> Outgoing:
    outgoing = queue_text(message.sender, text, in_reply_to=message, author_id=user.pk, key=_key(key, text))
    _note_answered(user, [message.pk], text)
    return outgoing


@dataclass(frozen=True)
class BulkPlan:
    messages: list[Message]  # one for each person
    answered_ids: list[int]
    segments: int
    restricted: int
    unreachable: int

    @property
    def recipients(self) -> int:
        return len(self.messages)


def plan_bulk_reply(user: User, message_ids: Collection[int], text: str) -> BulkPlan:
    """A sender whose hold is hidden from this user counts as a recipient, yet gets nothing."""
    found = visible_messages(user).filter(pk__in=message_ids).annotate(is_held=Exists(holds_on("pk")))
    chosen = list(found.select_related("sender").order_by("-pk"))
    without_route = unreachable(chosen)
    with_route = {each.pk for each in chosen if each.pk not in without_route and not why_not(each.sender)}
    confirmed = confirmed_holds().filter(
        is_visible_to(user, "message"),
        message__sender__in={message.sender_id for message in chosen},
    )
    known_held = set(confirmed.values_list("message__sender", flat=True))
    by_sender: dict[int | None, Message] = {}
    answered_ids, restricted = [], 0
    for message in chosen:
        if message.is_held:
            restricted += 1
        elif message.sender_id in by_sender or (
            message.pk in with_route and message.sender_id not in known_held
        ):
            by_sender.setdefault(message.sender_id, message)
            answered_ids.append(message.pk)
    left_out = len(set(message_ids)) - len(answered_ids) - restricted
    segments = count_segments(text) * len(by_sender)
    return BulkPlan(list(by_sender.values()), answered_ids, segments, restricted, left_out)


def bulk_reply(
    user: User, message_ids: Collection[int], text: str, confirmed_segments: int, key: str
) -> BulkPlan:
    """Sends only what the user confirmed. With the same key, a second try sends nobody a second text."""
    plan = plan_bulk_reply(user, message_ids, text)
    if not plan.messages:
        raise InputError(_("None of these senders can be texted."))
    if plan.segments != confirmed_segments:
        raise ConflictError(_("The text or the recipients have changed. Check the cost again."))
    for start in range(0, plan.recipients, TEXTS_AT_ONCE):
        some = [Addressee(each.sender_id, each) for each in plan.messages[start : start + TEXTS_AT_ONCE]]
        queue_texts(some, text, Outgoing.Purpose.BULK, author_id=user.pk, key=_key(key, text))
    # Also where the text was held back: a message left waiting would reveal the hidden hold.
    _note_answered(user, plan.answered_ids, text)
    audit(user, "bulk reply", f"{plan.recipients} recipients, {plan.segments} segments")
    return plan


def _key(key: str, text: str) -> str:
    return key and f"reply {key} {text}"


def _note_answered(user: User, message_ids: list[int], text: str) -> None:
    """What needed only a reply is resolved by one. A restricted case ends only when someone says so."""
    cases = Case.objects.filter(message__in=message_ids, outcome=Outcome.NEEDS_REPLY)
    waiting = list(cases.values_list("message", "category"))
    for category in worked_categories(user):
        answered = [pk for pk, category_id in waiting if category_id == category.pk]
        if answered and not category.restricted:
            set_outcome(user, category, answered, Outcome.RESOLVED)
    for template in ReplyTemplate.objects.filter(text=text):
        template.answered.add(*message_ids)
