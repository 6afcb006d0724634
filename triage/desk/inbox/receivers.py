from collections.abc import Sequence
from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from triage.accounts.models import Team, User
from triage.categories.matrix.ledger import changing
from triage.categories.signals import access_changed, messages_released, messages_restricted
from triage.desk.inbox.cases.follow_ups import join_follow_ups
from triage.desk.inbox.cases.grouping import cases_of, dissolve, live_needs, messages_of, tidy, without_needs
from triage.desk.inbox.cases.owners import follow_access, return_to_queues


@receiver(access_changed)
def take_back_work(user: User, **_: Any) -> None:
    follow_access(user)


@receiver(messages_restricted)
def part_hidden_messages(message_ids: Sequence[int], **_: Any) -> None:
    """They leave an open case, and may join a restricted one."""
    in_cases = messages_of(cases_of(message_ids)).values_list("pk", flat=True)
    # A hold reopens a message that was set aside, and its needs then want a case again.
    with_needs = live_needs().filter(message__in=list(message_ids)).values_list("message", flat=True)
    if members := list(in_cases.union(with_needs)):
        tidy(members)
        return_to_queues(cases_of(members))
        join_follow_ups(set(members) & set(message_ids))


@receiver(messages_released)
def join_on_release(freed: Sequence[int], **_: Any) -> None:
    """An owner on a message that has no category would show who had screened it."""
    if freed:
        tidy(freed)
        dissolve(without_needs(cases_of(freed)))
        join_follow_ups(freed)


@receiver(pre_delete, sender=Team)
def return_a_departments_work(instance: Team, **_: Any) -> None:
    with changing():
        ids = list(instance.cases.values_list("pk", flat=True))
        instance.cases.update(team=None)
        tidy(ids)
