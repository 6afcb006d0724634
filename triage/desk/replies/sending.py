"""Replies from staff, to one sender or to many."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.utils.translation import gettext as _

from ingest.models import Message, Outgoing
from ingest.outbox import TEXTS_AT_ONCE, Addressee, queue_text, queue_texts, sendable, unreachable, why_not
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.restrictions import confirmed_holds
from triage.categories.access.visibility import (
    held_among,
    is_visible_to,
    visible_among,
)
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Entry
from triage.core.errors import ConflictError
from triage.desk.inbox.cases.grouping import cases_of, open_cases, tidy, whole_cases
from triage.desk.inbox.cases.needs import set_outcome, workable_categories
from triage.desk.inbox.cases.owners import take_if_free
from triage.desk.inbox.conflicts import Terms, check_fresh, require_visible
from triage.desk.inbox.languages import language_of
from triage.desk.inbox.models import Event, Need, Outcome
from triage.desk.inbox.timeline import record
from triage.desk.replies.models import ReplyTemplate
from triage.desk.replies.placeholders import fill
from triage.desk.replies.templating import usable_templates


def obstacle(message: Message) -> str | None:
    """Why this message cannot be answered, if anything."""
    return why_not(message.sender) or unreachable([message]).get(message.pk)


def reply(user: User, message: Message, text: str, terms: Terms) -> Outgoing:
    """It opens a case if there is none, so that the person's answer comes back to whoever asked."""
    with changing():
        require_visible(user, [message.pk])
        check_fresh(user, terms, Event.Kind.REPLY)
        open_cases([message.pk], may_join=True)
        message.entry.refresh_from_db(fields=["case"])
        filled, key = fill(text, message), _key(terms.key, text)
        outgoing = queue_text(message.sender, filled, in_reply_to=message, author_id=user.pk, key=key)
        take_if_free(user, cases_of([message.pk]))
        _note_answered(user, [message], text)
        tidy([message.pk])
    return outgoing


@dataclass(frozen=True)
class BulkPlan:
    texts: dict[Message, str]  # one for each person
    answered: list[Message]
    segments: int
    restricted: int
    unreachable: int

    @property
    def recipients(self) -> int:
        return len(self.texts)


def plan_bulk_reply(
    user: User, message_ids: Collection[int], text: str, *, translate: bool = False
) -> BulkPlan:
    """A sender whose hold is hidden from this user counts as a recipient, yet gets nothing.

    With `translate`, a template's text goes to each person in their language.
    """
    sendable(text, is_chat=True)  # The limit on SMS is checked below, for those who get one.
    chosen = list(visible_among(user, list(message_ids)).order_by("-pk"))
    held, without_route = held_among(each.pk for each in chosen), unreachable(chosen)
    with_route = {each.pk for each in chosen if each.pk not in without_route and not why_not(each.sender)}
    confirmed = confirmed_holds().filter(
        is_visible_to(user, "message"), message__sender__in={message.sender_id for message in chosen}
    )
    known_held = set(confirmed.values_list("message__sender", flat=True))
    template = (
        next((each for each in usable_templates(user) if text in each.texts), None) if translate else None
    )
    texts: dict[int | None, tuple[Message, str]] = {}
    answered = []
    for message in chosen:
        if message.pk in held:
            continue
        if (
            message.sender_id not in texts
            and message.pk in with_route
            and message.sender_id not in known_held
        ):
            language = language_of(message) if template else ""
            is_known = template and language and language in (template.language, *template.translations)
            if filled := fill(template.text_in(language) if template and is_known else text, message):
                texts[message.sender_id] = message, filled
        if message.sender_id in texts:
            answered.append(message)
    segments = sum(sendable(filled, is_chat=bool(each.channel))[1] for each, filled in texts.values())
    left_out = len(set(message_ids)) - len(answered) - len(held)
    return BulkPlan(dict(texts.values()), answered, segments, len(held), left_out)


def bulk_reply(user: User, plan: BulkPlan, text: str, confirmed_segments: int, terms: Terms) -> BulkPlan:
    """Sends only what the user confirmed. With the same key, a second try sends nobody a second text."""
    if not plan.texts:
        raise InputError(_("None of these senders can be texted."))
    if plan.segments != confirmed_segments:
        raise ConflictError(_("The text or the recipients have changed. Check the cost again."))
    versions = {each.pk: terms.versions[each.pk] for each in plan.answered if each.pk in terms.versions}
    check_fresh(user, terms._replace(versions=versions), Event.Kind.REPLY)
    alike = defaultdict(list)
    for message, filled in plan.texts.items():
        alike[filled].append(Addressee(message.sender_id, message))
    for filled, addressees in alike.items():
        for start in range(0, len(addressees), TEXTS_AT_ONCE):
            some = addressees[start : start + TEXTS_AT_ONCE]
            queue_texts(some, filled, Outgoing.Purpose.BULK, author_id=user.pk, key=_key(terms.key, text))
    # Also where the text was held back: a message left waiting would reveal the hidden hold.
    with changing():
        _note_answered(user, plan.answered, text)
    audit(user, "bulk reply", f"{plan.recipients} recipients, {plan.segments} segments")
    return plan


def _key(key: str, text: str) -> str:
    return key and f"reply {key} {text}"


def _note_answered(user: User, messages: list[Message], text: str) -> None:
    """What needed only a reply is resolved by one. A restricted case ends only when someone says so."""
    message_ids = [message.pk for message in messages]
    record(user, message_ids, Event.Kind.REPLY)
    members = whole_cases(message_ids)
    touch(Entry.objects.filter(pk__in=members, unread=True).values_list("pk", flat=True), unread=False)
    needs = Need.objects.filter(message__in=members, outcome=Outcome.NEEDS_REPLY, category__restricted=False)
    waiting = list(needs.values_list("message", "category"))
    for category in workable_categories(user, message_ids) if waiting else ():
        if answered := [pk for pk, category_id in waiting if category_id == category.pk]:
            set_outcome(user, category, answered, Outcome.RESOLVED)
    for template in ReplyTemplate.objects.all():
        if any(text in (each, fill(each, messages[0])) for each in template.texts):
            template.answered.add(*message_ids)
