"""STOP and START. Only a message that asks for nothing else counts: `stop beating children` is a report."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from ingest import journal
from ingest.languages import message_languages
from ingest.models import Sender
from ingest.senders import hashes_of
from lexicons.consent import phrases_in

RULES = "rules"  # The kind of the journal's lines that say how a person may be contacted.
LONGEST_REQUEST = 80


def opts_out(text: str) -> bool | None:
    """True for STOP, False for START, and None for any other message."""
    return phrases_in(*message_languages()).opts_out(text) if len(text.strip()) <= LONGEST_REQUEST else None


def set_opted_out(sender_id: int, opted_out: bool, at: datetime | None) -> None:
    apply_opt_out(sender_id, opted_out, at)
    journal_rules(sender_id)


def apply_opt_out(sender_id: int, opted_out: bool, at: datetime | None) -> None:
    """The latest STOP or START applies. An undated STOP overrides a dated START, but not the reverse."""
    sender = Sender.objects.filter(pk=sender_id)
    if at:
        is_older = Q(opted_at=None) | Q(opted_at__lte=at)
        if opted_out:  # A START that a wrong clock dated in the future must not outweigh a STOP.
            is_older |= Q(opted_at__gt=timezone.now())
        sender.filter(is_older).update(opted_out=opted_out, opted_at=at)
    elif opted_out:
        sender.update(opted_out=True)
    else:
        sender.filter(opted_at=None).update(opted_out=False)


def journal_rules(sender_id: int) -> None:
    """Call it after changing a person's opt-out, contact rule or block."""
    person = Sender.objects.filter(pk=sender_id)
    # A failure must not refuse the message. `journal_missing_rules` adds the line later.
    transaction.on_commit(lambda: journal.append(RULES, _rules_of(person)), robust=True)


def journal_missing_rules() -> int:
    """Adds rules that are older than the journal, or that a crash or another machine kept from it."""
    latest = latest_rules(journal.read(RULES))
    with_rules = Sender.objects.exclude(
        opted_out=False, opted_at=None, blocked=False, contact_rule=Sender.ContactRule.TEXT
    )
    missing = [
        line
        for line in _rules_of(with_rules)
        if not all(line.items() <= latest.get(hashed, {}).items() for hashed in line["hashes"])
    ]
    if missing:
        journal.append(RULES, missing)
    return len(missing)


def latest_rules(lines: Iterable[journal.Line]) -> dict[str, journal.Line]:
    return {hashed: line for line in lines for hashed in line["hashes"]}


def _rules_of(senders: QuerySet[Sender]) -> Iterator[journal.Line]:
    for sender in senders:
        if hashes := sorted(hashes_of(sender.pk)):
            yield {
                "hashes": hashes,
                "opted_out": sender.opted_out,
                "opted_at": sender.opted_at and sender.opted_at.isoformat(),
                "contact_rule": sender.contact_rule,
                "blocked": sender.blocked,
            }
