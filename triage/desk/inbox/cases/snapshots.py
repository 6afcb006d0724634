"""Cases as they stood before and after an action, so that Undo can put them back."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from triage.categories.matrix.ledger import touch
from triage.categories.models import Entry, State
from triage.desk.inbox.cases.grouping import cases_of, tidy
from triage.desk.inbox.cases.owners import owner_fields, people_of, return_to_queues
from triage.desk.inbox.models import NOBODY, Case, Need
from triage.desk.inbox.signals import needs_changed

# A message's case, with its owner, and the message's needs. None if it has no case.
Standing = dict[str, Any] | None
Change = tuple[int, Standing, Standing]


def snapshot(message_ids: Collection[int]) -> dict[int, Standing]:
    """Of every message in a case of these messages or of their senders, since an action may reach those."""
    entries = Entry.objects.filter(pk__in=list(message_ids))
    theirs = Case.objects.filter(sender__in=entries.values("message__sender"))
    # For an OR in place of this union, PostgreSQL would read every case.
    if not (cases := Case.objects.filter(pk__in=entries.values("case").union(theirs.values("pk"))).in_bulk()):
        return {}
    needs: dict[int, dict[str, list[Any]]] = defaultdict(dict)
    for need in Need.objects.filter(message__entry__case__in=list(cases)):
        times = [time and time.isoformat() for time in (need.due_at, need.chase_at)]
        needs[need.message_id][str(need.category_id)] = [need.outcome, *times]
    shared = {
        pk: {
            "case": pk,
            "owner": case.owner_key,
            "resolved_at": case.resolved_at and case.resolved_at.isoformat(),
        }
        for pk, case in cases.items()
    }
    members = Entry.objects.filter(case__in=list(cases)).values_list("pk", "case")
    return {pk: shared[case_id] | {"needs": needs[pk]} for pk, case_id in members}


def changes_since(before: dict[int, Standing], message_ids: Collection[int]) -> list[Change]:
    after = snapshot(message_ids)
    changes = [(pk, before.get(pk), after.get(pk)) for pk in sorted({*before, *after})]
    return [change for change in changes if change[1] != change[2]]


def still_standing(changes: list[Change]) -> list[Change]:
    """Those whose cases nobody has changed since."""
    now = snapshot([pk for pk, _before, _after in changes]) if changes else {}
    moved_on = {after["case"] for pk, _before, after in changes if after and now.get(pk) != after}
    return [
        (pk, before, after)
        for pk, before, after in changes
        if now.get(pk) == after and not (after and after["case"] in moved_on)
    ]


def restore(changes: list[Change]) -> None:
    """A need is put back only where its verdict still stands, and a referral is never sent again."""
    ids = [pk for pk, _before, _after in changes]
    senders = dict(
        Entry.objects.filter(pk__in=ids, state__lt=State.ERASED).values_list("pk", "message__sender")
    )
    for pk, before, _after in changes:
        if before and pk in senders:
            fields = {
                "sender_id": senders[pk],
                "resolved_at": before["resolved_at"],
                **_owner(before["owner"]),
            }
            Case.objects.update_or_create(pk=before["case"], defaults=fields)
            touch([pk], case=before["case"])
            for category_id, (outcome, due_at, chase_at) in before["needs"].items():
                need = Need.objects.filter(message=pk, category=category_id)
                need.update(outcome=outcome, due_at=due_at, chase_at=chase_at)
    touch([pk for pk, before, _after in changes if not before], case=None, unread=False)
    needs_changed.send(Need, message_ids=ids)
    tidy(ids, {after["case"] for _pk, _before, after in changes if after})
    return_to_queues(cases_of(ids))


def _owner(key: str) -> dict[str, int | None]:
    return owner_fields(key if people_of(key).exists() else NOBODY)
