"""Who is working on what: claims that expire, and assignments."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.models import Team, User, staff_who
from triage.categories.access.visibility import held_among, visible_ids, visible_messages, worked_categories
from triage.categories.matrix.ledger import changing
from triage.core.abilities import Can
from triage.core.errors import ConflictError
from triage.desk.inbox.decisions import require_visible
from triage.desk.inbox.models import Assignment, Case, Claim, Event
from triage.desk.inbox.timeline import record

CLAIM_LIFE = timedelta(minutes=10)


def live_claims(message_ids: list[int]) -> QuerySet[Claim]:
    return Claim.objects.filter(pk__in=message_ids, until__gt=timezone.now()).select_related("user")


def assignments_of(message_ids: list[int]) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pk__in=message_ids).select_related("user", "team")


def claim(user: User, message_id: int, *, take_over: bool = False) -> None:
    """A person has one claim: on the message that they have open."""
    require_visible(user, [message_id])
    ours = Claim(message_id=message_id, user=user, until=timezone.now() + CLAIM_LIFE)
    former = Claim.objects.filter(user=user)
    with transaction.atomic():
        for held in live_claims([message_id]):
            if held.user != user:
                if not take_over:
                    raise ConflictError(_("%s has this message open.") % held.user)
                record(user, [message_id], Event.Kind.TAKE_OVER, text=str(held.user))
        former.delete()
        Claim.objects.bulk_create(
            [ours], update_conflicts=True, update_fields=["user", "until"], unique_fields=["message"]
        )


def assignees() -> list[tuple[str, str]]:
    """Each person's and department's key, as filters and assignments take it, and name."""
    people = [(f"user-{user.pk}", user.username) for user in staff_who(Can.DECIDE)]
    return people + [(f"team-{team.pk}", team.name) for team in Team.objects.filter(is_partner=False)]


def assign(user: User, message_ids: Collection[int], assignee: str) -> None:
    """To a person, a department or `nobody`. Someone there must be able to see the messages."""
    kind, _dash, pk = assignee.partition("-")
    with changing():
        require_visible(user, message_ids)
        Assignment.objects.filter(message__in=message_ids).delete()
        name = ""
        if kind != "nobody":
            people = (
                staff_who(Can.DECIDE).filter(pk=int(pk))
                if kind == "user"
                else staff_who(Can.DECIDE).filter(team=int(pk))
            )
            # Only restricted messages are checked. A refusal for an open one would reveal who is barred.
            held = held_among(message_ids)
            if not any(visible_ids(person, list(held)) == held for person in people):
                raise InputError(_("They cannot work on this message. Choose someone else."))
            created = Assignment.objects.bulk_create(
                Assignment(message_id=message_id, **{f"{kind}_id": int(pk)})
                for message_id in set(message_ids)
            )
            name = str(created[0])
        record(user, message_ids, Event.Kind.ASSIGN, text=name or "—")


def return_to_queues(user: User) -> None:
    """Takes from someone whatever they can no longer work on."""
    if not user.can(Can.DECIDE):
        user.assignments.all().delete()
        user.claims.all().delete()
        return
    for things in (user.assignments.all(), user.claims.all()):
        held = list(things.values_list("message_id", flat=True))
        things.exclude(message__in=visible_messages(user).filter(pk__in=held)).delete()
    due = Case.objects.filter(message__assignment__user=user, due_at__isnull=False)
    theirs = due.filter(category__in=worked_categories(user))
    user.assignments.filter(message__in=due.values("message")).exclude(
        message__in=theirs.values("message")
    ).delete()
