"""The replies that a person may see."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import Count, Exists, OuterRef, QuerySet

from triage.accounts.models import User
from triage.categories.access.visibility import visible_messages
from triage.categories.models import State
from triage.outreach.polls.models import Poll, Reply
from triage.outreach.polls.standing import OF_KIND, Kind, standings


def visible_replies(user: User) -> QuerySet:
    """Each has its standing. What staff marked as spam is no reply."""
    messages = visible_messages(user).exclude(entry__state=State.SPAM)
    return standings().filter(Exists(messages.filter(pk=OuterRef("pk"))))


def replies_to(user: User, poll: Poll, kind: str = "") -> QuerySet:
    """Urgent ones first, then the latest."""
    replies = visible_replies(user).filter(poll=poll).select_related("poll", "message__entry__place")
    if kind:
        replies = replies.filter(OF_KIND[Kind(kind)])
    return replies.order_by("-message__entry__urgent", "-pk")


def count_replies(user: User, polls: Sequence[Poll]) -> dict[int, dict[str, int]]:
    """For each poll's id, its number of replies of each kind."""
    counts = {f"{kind}_count": Count("pk", filter=condition) for kind, condition in OF_KIND.items()}
    rows = visible_replies(user).filter(poll__in=polls).values("poll").annotate(**counts)
    found = {row["poll"]: row for row in rows}
    return {
        poll.pk: {kind.value: found.get(poll.pk, {}).get(f"{kind}_count", 0) for kind in Kind}
        for poll in polls
    }


class Unsettled(Sequence):
    """One reply for each set of alike ones, with the number of others as `alike`.

    Urgent ones come first, then the largest sets, then the oldest. A grave reply stands alone.
    """

    def __init__(self, user: User, poll: Poll) -> None:
        self._replies = replies_to(user, poll, Kind.UNSETTLED)
        rows = self._replies.order_by("pk").values_list(
            "pk", "likeness", "is_grave", "message__entry__urgent"
        )
        sets = defaultdict(list)
        for pk, likeness, is_grave, is_urgent in rows:
            sets[not is_urgent, pk if is_grave or not likeness else likeness].append(pk)
        self._sets = [sets[key] for key in sorted(sets, key=lambda key: (key[0], -len(sets[key])))]
        self.total = len(rows)

    def __len__(self) -> int:
        return len(self._sets)

    def pass_over(self, skipped: Collection[int], undone: int) -> None:
        """Leaves out the sets of the skipped replies. That of the reply that was undone comes first."""
        kept = [ids for ids in self._sets if undone in ids or set(ids).isdisjoint(skipped)]
        self._sets = sorted(kept, key=lambda ids: undone not in ids)

    def __getitem__(self, part: slice) -> list[Reply]:  # type: ignore[override]
        others = {ids[0]: len(ids) - 1 for ids in self._sets[part]}
        found = self._replies.in_bulk(list(others))
        for pk, reply in found.items():
            reply.alike = others[pk]
        return [found[pk] for pk in others if pk in found]
