"""Every action that can be undone is performed here, and kept as a `Decision` for seven days."""

import secrets
from collections.abc import Callable, Collection
from typing import Any

from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.visibility import held_among
from triage.categories.matrix.ledger import changing
from triage.desk.inbox.cases.snapshots import changes_since, snapshot
from triage.desk.inbox.conflicts import Objections, Terms, require_visible
from triage.desk.inbox.models import Decision

WIDE = 20  # An action on this many messages is logged, and the inbox asks before it.

Step = dict[str, Any]
Change = Callable[[Objections], list[Step] | None]


def perform(
    user: User,
    terms: Terms,
    action: str,
    message_ids: Collection[int],
    change: Change,
    detail: str = "",
    *,
    is_secret: bool = False,
) -> Decision:
    """All or nothing. `change` gives the verdicts and marks that it replaced, and cases are noted here."""
    with changing():
        if terms.key and (earlier := Decision.objects.filter(user=user, key=terms.key).first()):
            return earlier
        require_visible(user, message_ids)
        if len(message_ids) >= WIDE and not is_secret:
            _log(user, action, message_ids)
        objections, before = Objections(user, terms), snapshot(message_ids)
        steps = change(objections) or []
        objections.check()
        return Decision.objects.create(
            user=user,
            key=terms.key or secrets.token_hex(16),
            action=action,
            detail=detail,
            messages=sorted(set(message_ids)),
            steps=steps,
            cases=changes_since(before, message_ids),
        )


def _log(user: User, action: str, message_ids: Collection[int]) -> None:
    """Every supervisor reads this line, so restricted messages do not count."""
    if (count := len(set(message_ids) - held_among(message_ids))) >= WIDE:
        audit(user, "many messages changed", f"{action}: {count}")
