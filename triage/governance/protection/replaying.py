"""Applies the journal to a restored database, so that erased people stay erased and a STOP still holds."""

from datetime import datetime

from django.db import transaction

from ingest import journal
from ingest.consent import RULES, apply_opt_out, latest_rules
from ingest.merging import STRICTNESS
from ingest.models import Sender
from ingest.senders import addresses_of, sender_with_hashes
from triage.governance.protection.erasure import ERASURE, finish_erasures, forget_senders
from triage.governance.protection.models import Erasure
from triage.governance.protection.purging import purge_now
from triage.governance.protection.redaction import REDACTION, REMOVAL, redact_again, remove_again
from triage.governance.protection.signals import journal_replaying


def replay_journal() -> int:
    """Call it once the database is migrated, outside any transaction. It can run twice.

    It returns the number of erasures that it carried out.
    """
    _replay_rules()  # First, because erasure keeps the hashes of a person only if they have a rule.
    _replay_redactions()
    journal_replaying.send(Erasure)
    applied = set(Erasure.objects.values_list("token", flat=True))
    for line in journal.read(ERASURE):
        if line["token"] not in applied:
            applied.add(line["token"])
            Erasure.objects.create(
                token=line["token"],
                until=datetime.fromisoformat(line["until"]),
                hashes=line["hashes"],
                fingerprints=line["fingerprints"],
                matched=line["matched"],
            )
    return finish_erasures(has_worker=False)


def _replay_redactions() -> None:
    redacted = sum(redact_again(line["fingerprint"], line["spans"]) for line in journal.read(REDACTION))
    removed = sum(remove_again(line["fingerprint"], line["number"]) for line in journal.read(REMOVAL))
    if redacted or removed:
        purge_now(has_worker=False)


def _replay_rules() -> None:
    """The latest STOP or START holds. A contact rule or a block is only ever made stricter."""
    lines = journal.read(RULES)
    latest = latest_rules(lines)
    for line in lines:
        with transaction.atomic():
            sender = sender_with_hashes(line["hashes"])
            opted_at = line["opted_at"] and datetime.fromisoformat(line["opted_at"])
            apply_opt_out(sender.pk, line["opted_out"], opted_at)
            if any(latest[hashed] is line for hashed in line["hashes"]):
                Sender.objects.filter(pk=sender.pk).update(
                    contact_rule=max(sender.contact_rule, line["contact_rule"], key=STRICTNESS.index),
                    blocked=sender.blocked or line["blocked"],
                )
            if not addresses_of(sender):
                forget_senders([sender.pk])  # The sender is deleted again if no rule is left.
