"""Erasure and retention, for uploaded files and their reports."""

from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any

from django.dispatch import receiver

from ingest.senders import read_address
from lexicons.errors import InputError
from triage.governance.protection.matching import countries, mentions
from triage.governance.protection.mentions import without_number
from triage.governance.protection.signals import erasing_number, erasure_ending, retention_due
from triage.setup.files import uploads
from triage.setup.files.models import Import
from triage.setup.files.rewriting import without_rows


@receiver(erasing_number)
def forget_their_rows(number: str, **_: Any) -> bool:
    found = False
    for upload in Import.objects.select_related("user", "gateway"):
        is_theirs = _number_matcher(upload, number)
        found |= _clear_file(upload, is_theirs)
        found |= _clear_report(upload, number, is_theirs)
    return found


@receiver(erasure_ending)
def is_importing_old_file(**_: Any) -> bool:
    """Until its worker has noticed the new file, an import can store rows from the old one."""
    return Import.objects.filter(state=Import.State.RUNNING, rewritten=True).exists()


@receiver(retention_due)
def delete_old(cutoff: datetime, **_: Any) -> None:
    for upload in Import.objects.filter(created_at__lt=cutoff, state__in=uploads.FINISHED):
        uploads.delete(upload)


def _number_matcher(upload: Import, number: str) -> Callable[[str], bool]:
    """Until a gateway has been chosen, a national number may be of any gateway's country."""
    regions = {upload.gateway.region} if upload.gateway else countries()
    return cache(lambda cell: any(read_address(cell, region).number == number for region in regions))


def _clear_file(upload: Import, is_theirs: Callable[[str], bool]) -> bool:
    preview = uploads.preview_of(upload)
    if preview is None:
        return False
    try:
        file = without_rows(uploads.contents_of(upload), upload.columns, is_theirs)
        if file:
            uploads.replace_contents(upload, file)
    except InputError:
        uploads.discard(upload)  # A broken file can be neither searched nor imported.
        return False
    return file is not None


def _clear_report(upload: Import, number: str, is_theirs: Callable[[str], bool]) -> bool:
    def is_kept(row: dict[str, str]) -> bool:
        if "sender" not in row:  # An older report does not say whose a row is, so no quotation can stay.
            return "“" not in row["reason"]
        return not (is_theirs(row["sender"]) or mentions(row["reason"], number))

    rows = uploads.rejections_with_senders(upload)
    kept = list(filter(is_kept, rows))
    changes = {"sealed_rejections": uploads.encrypt_json(kept)} if kept != rows else {}
    for field in ("name", "error"):
        if (text := without_number(getattr(upload, field), number)) != getattr(upload, field):
            changes[field] = text
    if changes:
        Import.objects.filter(pk=upload.pk).update(**changes)
    return any(is_theirs(row.get("sender", "")) for row in rows)
