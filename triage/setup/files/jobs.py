"""Runs uploaded imports, and clears away the uploads that nobody needs any more."""

from datetime import timedelta
from typing import cast
from zoneinfo import ZoneInfo

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from ingest.tables.dates import DateOrder
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.categories.models import Entry
from triage.core.jobs import Queue, job
from triage.detection.alerts.scoring import import_marks
from triage.setup.files import uploads
from triage.setup.files.importing import ImportOptions, MessageFile
from triage.setup.files.models import Import, WaitingMark

MOST_ATTEMPTS = 3
REJECTIONS_KEPT = 1000
MARKS_AT_ONCE = 500
DRAFT_LIFE = timedelta(days=1)
REPORT_LIFE = timedelta(days=30)


@job(Queue.SLOW, every=1)
def run_imports() -> int:
    """Imports one whole file, so that it is read once. After a crash it goes on from its last batch."""
    running = Import.objects.filter(state=Import.State.RUNNING)
    if running.filter(rewritten=True).exists():
        running.filter(rewritten=True).update(rewritten=False)  # No old copy of any file is in use now.
    upload = running.order_by("pk").first()
    if upload is None:
        return 0
    while_running = running.filter(pk=upload.pk, rewritten=False)
    try:
        if upload.attempts >= MOST_ATTEMPTS:
            raise InputError("The import stopped three times at one place. Split the file and try again.")
        while_running.update(attempts=F("attempts") + 1)
        _run(upload, while_running)
    except InputError as error:
        while_running.update(state=Import.State.DRAFT, error=str(error))
    return 1


def _run(upload: Import, while_running: QuerySet[Import]) -> None:
    zone = ZoneInfo(upload.time_zone) if upload.time_zone else None
    options = ImportOptions(upload.columns, cast(DateOrder, upload.date_order) or None, zone, upload.gateway)
    file = MessageFile(uploads.contents_of(upload), options)
    senders = file.table.column("sender")  # Erasure needs to know the sender of each rejected row.
    rejections = [
        rejection._asdict() | {"sender": senders[index]}
        for index, rejection in sorted(file.table.rejections.items())[:REJECTIONS_KEPT]
    ]
    if not while_running.update(
        total=len(file),
        without_text=file.empty_count,
        outgoing=file.table.outgoing_count,
        rejected=len(file.rejections),
        unread_values=sum(file.unread_values.values()),
        sealed_rejections=uploads.encrypt_json(rejections),
    ):
        return
    for rows, added in file.store(upload.user, start=upload.done):
        upload.done, upload.added = upload.done + rows, upload.added + added
        if not while_running.update(done=upload.done, added=upload.added, attempts=0):
            break  # Its owner discarded it, or an erasure rewrote its file.
    if while_running.update(state=Import.State.DONE, sealed_preview=""):
        uploads.drop_contents(upload)
    elif Import.objects.filter(pk=upload.pk, rewritten=True).update(added=upload.added):
        return
    audit(upload.user, "messages imported", f"{upload.added} new of {len(file)}")


@job(Queue.SLOW, every=2)
def apply_urgent_labels() -> int:
    # Given a join, SQLite starts from the entries and reads them all.
    ready = WaitingMark.objects.filter(Exists(Entry.objects.filter(pk=OuterRef("message"))))
    if marks := dict(ready.values_list("message", "urgent")[:MARKS_AT_ONCE]):
        import_marks(marks)
        WaitingMark.objects.filter(message__in=list(marks)).delete()
    return len(marks)


@job(Queue.SLOW, every=600)
def clear_old_uploads() -> int:
    now = timezone.now()
    for finished in Import.objects.filter(state=Import.State.DONE, pieces__isnull=False).distinct():
        uploads.drop_contents(finished)
    old = Import.objects.filter(
        Q(state=Import.State.DRAFT, created_at__lt=now - DRAFT_LIFE) | Q(created_at__lt=now - REPORT_LIFE)
    )
    for upload in old:
        uploads.discard(upload)
    return len(old)
