"""What a partner sees of a referral."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from ingest.models import Message
from triage.accounts.audit import audit_views
from triage.accounts.models import User
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import holds_on
from triage.categories.models import Bar, State
from triage.desk.referrals.models import Referral, Shared, shared_name
from triage.fields.models import Field, Group
from triage.fields.values import values_among

Status = Referral.Status
LIVE = [Status.WAITING, Status.ACCEPTED]


def referrals_to(user: User) -> QuerySet[Referral]:
    """All that a partner sees. A message that was restricted after its referral is hidden again."""
    holds = holds_on("message")
    bars = Bar.objects.filter(
        Q(message=OuterRef("message")) | Q(sender=OuterRef("message__sender")), user=user
    )
    return Referral.objects.filter(
        ~Q(ground="") | ~Exists(holds),
        ~Exists(bars),
        partner=user.team_id or 0,
        status__in=[*LIVE, Status.FINISHED],
        message__entry__state__lt=State.ERASED,
    ).select_related("category", "message__entry__place", "message__sender")


def shared_follow_ups(referral: Referral) -> QuerySet[Message]:
    """Only those that are still in its case, and so are no more secret than its message."""
    ticked = referral.follow_ups.filter(entry__case=referral.message.entry.case or 0)
    return ticked.select_related("entry__place").order_by("pk")


def shared_values(referral: Referral, shared: list[str]) -> dict[Field, Group]:
    """The ticked fields. Nothing comes from a restricted message outside the referred case."""
    pk = referral.message_id
    if not set(shared) - set(Shared.values):
        return {}
    is_its_own = Q(pk=pk) | Q(entry__case=referral.message.entry.case or 0)
    readable = Message.objects.filter(is_its_own | ~Exists(holds_on("pk")), entry__state__lt=State.ERASED)
    return {
        field: group
        for field, group in values_among(readable, [pk])[pk].items()
        if shared_name(field) in shared
    }


def shared_fields(user: User, referral: Referral) -> dict[str, Any]:
    """The referral as its partner gets it. Once they have finished, the person's details are gone."""
    shared = referral.shared if referral.is_live else []
    show = str if Shared.NUMBER in shared else mask_numbers

    def fields_of(message: Message) -> dict[str, Any]:
        fields: dict[str, Any] = {
            Shared.TEXT: show(message.wording),
            Shared.TRANSLATION: show(message.entry.translation),
            Shared.PLACE: show(str(message.entry.place or message.place)),
            Shared.RECEIVED_AT: message.received_at,
        }
        return {name: value for name, value in fields.items() if name in shared}

    message, follow_ups = referral.message, list(shared_follow_ups(referral)) if shared else []
    if referral.ground and shared:
        audit_views(user, [each.pk for each in (message, *follow_ups)])
    events = list(referral.events.select_related("user"))
    return {
        "id": referral.pk,
        "at": referral.at,
        "status": referral.status,
        "result": referral.result,
        "category": referral.category.name,
        "note": show(referral.note) if shared else "",
        "fields": shared_values(referral, shared),
        "version": events[-1].pk if events else 0,
        "follow_ups": [fields_of(each) for each in follow_ups],
        "updates": [
            {"at": each.at, "kind": each.kind, "headline": each.headline, "text": show(each.text)}
            for each in events
            if each.is_written and shared
        ],
        **fields_of(message),
        **(
            {Shared.NUMBER: message.sender.number if message.sender else ""}
            if Shared.NUMBER in shared
            else {}
        ),
    }
