"""The outbox as one member of staff may see it."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.models import Outgoing
from triage.accounts.models import User
from triage.categories.access.masking import text_for
from triage.categories.access.texts import PAUSED_PURPOSES, sees_bulk_texts
from triage.categories.access.visibility import audit_held, is_visible_to
from triage.core.abilities import Can
from triage.setup.gateways.health import why_waiting

RECENT = timedelta(days=7)
ATTENTION = "attention"


def visible_texts(user: User) -> QuerySet[Outgoing]:
    texts = cancellable_texts(user)
    return texts if sees_bulk_texts(user) else texts.exclude(purpose__in=PAUSED_PURPOSES)


def cancellable_texts(user: User) -> QuerySet[Outgoing]:
    """Their own, or everyone's for a supervisor. A reply to a hidden message leaves no trace."""
    texts = Outgoing.objects.all() if user.can(Can.SUPERVISE) else Outgoing.objects.filter(author_id=user.pk)
    # Even the time of an alert can reveal a restricted message. The pages on alerts show their states.
    return texts.exclude(purpose=Outgoing.Purpose.ALERT).filter(
        Q(in_reply_to=None) | is_visible_to(user, "in_reply_to")
    )


def listed_texts(user: User, state: str = "") -> QuerySet[Outgoing]:
    """The last week's, or all that need attention, newest first."""
    texts = visible_texts(user).select_related("gateway", "sender").order_by("-pk")
    if state == ATTENTION:
        return texts.filter(needs_attention=True)
    recent = texts.filter(created_at__gte=timezone.now() - RECENT)
    return recent.filter(state=state) if state else recent


def count_texts(user: User) -> dict[str, int]:
    by_state = dict(listed_texts(user).order_by().values_list("state").annotate(Count("pk")))
    counts = {state: by_state.get(state, 0) for state in Outgoing.State.values}
    return {ATTENTION: listed_texts(user, ATTENTION).count(), **counts}


def describe(user: User, texts: list[Outgoing]) -> list[dict[str, Any]]:
    """The access rule needs a message, so a text that answers none is shown only to its author."""
    authors = User.objects.filter(pk__in={text.author_id for text in texts if text.author_id})
    names: dict[int | None, str] = dict(authors.values_list("pk", "username"))
    audit_held(user, [text.in_reply_to_id for text in texts])
    return [
        {
            "outgoing": text,
            "reason": _(text.reason)
            if text.reason
            else (why_waiting(text) if text.state == Outgoing.State.QUEUED else ""),
            "author": names.get(text.author_id),
            "recipient": text.sender.pseudonym if text.in_reply_to_id else None,
            "text": text_for(user, text.text) if text.in_reply_to_id or text.author_id == user.pk else None,
        }
        for text in texts
    ]
