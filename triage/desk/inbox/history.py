"""A person's recent actions, each with what Undo would do."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.id_lists import id_list
from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import audit_held, visible_messages
from triage.desk.inbox.models import Decision, Outcome
from triage.desk.inbox.undo import UNDO_LIFE, is_final

NAMES = {
    "yes": _("Accepted"),
    "no": _("Does not belong"),
    "unsure": _("Unsure"),
    "move": _("Moved"),
    "code": _("Coded"),
    "dismiss": _("Nothing to do"),
    "spam": _("Spam"),
    "reopen": _("Reopened"),
    "urgent": _("Urgent"),
    "not_urgent": _("Not urgent"),
    "outcome": _("Status"),
    "due": _("Due time"),
    "assign": _("Owner"),
    "split": _("Case split"),
    "merge": _("Cases merged"),
}


@dataclass(frozen=True)
class PastAction:
    decision: Decision
    message_ids: list[int]  # those that the user can still see
    first: Message | None

    @property
    def name(self) -> str:
        action, detail = self.decision.action, self.decision.detail
        name = NAMES.get(action, _("Decision"))
        return f"{name}: {Outcome(detail).label if action == 'outcome' else detail}" if detail else str(name)

    @property
    def can_undo(self) -> bool:
        return not self.decision.undone and not is_final(self.decision)


class RecentActions:
    """Newest first. It can be counted and sliced."""

    def __init__(self, user: User) -> None:
        self.user = user
        recent = Decision.objects.filter(user=user, at__gt=timezone.now() - UNDO_LIFE)
        self.decisions: QuerySet[Decision] = recent.exclude(action="", steps=[]).order_by("-pk")

    def count(self) -> int:
        return self.decisions.count()

    def __getitem__(self, window: slice) -> list[PastAction]:
        named = {decision: _message_ids(decision) for decision in self.decisions[window]}
        messages = visible_messages(self.user).filter(pk__in=id_list(set().union(*named.values())))
        visible = set(messages.values_list("pk", flat=True))
        shown = {decision: sorted(ids & visible) for decision, ids in named.items()}
        firsts = Message.objects.in_bulk([ids[0] for ids in shown.values() if ids])
        audit_held(self.user, firsts)
        return [PastAction(each, ids, firsts.get(ids[0]) if ids else None) for each, ids in shown.items()]


def _message_ids(decision: Decision) -> set[int]:
    return set(decision.messages or [step["message"] for step in decision.steps if "message" in step])
