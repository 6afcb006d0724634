"""Plans, runs and undoes imports, and clears away the uploads that nobody needs any more."""

from datetime import timedelta
from itertools import islice

from django.db.models import F, Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.core.jobs import Queue, job
from triage.setup.files import undoing, uploads
from triage.setup.files.importing import MessageFile
from triage.setup.files.marks import apply_marks
from triage.setup.files.models import Import

MOST_ATTEMPTS = 3
UNDO_STEPS_AT_ONCE = 20
DRAFT_LIFE = timedelta(days=1)
REPORT_LIFE = timedelta(days=30)


@job(Queue.SLOW, every=1)
def plan_imports() -> int:
    unplanned = Import.objects.filter(state=Import.State.DRAFT, sealed_plan="").exclude(sealed_preview="")
    upload = unplanned.order_by("pk").first()
    if upload is None:
        return 0
    with translation.override(upload.language or None):
        try:
            _count_attempt(upload, unplanned.filter(pk=upload.pk))
            uploads.make_plan(upload)
        except InputError as error:
            uploads.save_plan(upload, {"problem": str(error)})
    return 1


@job(Queue.SLOW, every=1)
def run_imports() -> int:
    """Imports one whole file, so that it is read once. After a crash it goes on from its last batch."""
    running = Import.objects.filter(state=Import.State.RUNNING, user__isnull=False)
    if running.filter(rewritten=True).exists():
        running.filter(rewritten=True).update(rewritten=False)  # No old copy of any file is in use now.
    upload = running.order_by("pk").first()
    if upload is None:
        return 0
    while_running = running.filter(pk=upload.pk, rewritten=False)
    with translation.override(upload.language or None):
        try:
            _count_attempt(upload, while_running)
            _run(upload, while_running)
        except InputError as error:
            while_running.update(state=Import.State.DRAFT, error=str(error))
    return 1


def _count_attempt(upload: Import, unfinished: QuerySet[Import]) -> None:
    if upload.attempts >= MOST_ATTEMPTS:
        raise InputError(_("The import stopped three times at one place. Split the file and try again."))
    unfinished.update(attempts=F("attempts") + 1)


def _run(upload: Import, while_running: QuerySet[Import]) -> None:
    file = MessageFile(uploads.contents_of(upload), uploads.options_of(upload))
    if while_running.update(**file.counts, sealed_rejections=uploads.seal_rejections(file)):
        for _batch in file.store(upload.user, upload):
            pass
        _drop_used_files()


@job(Queue.SLOW, every=1)
def undo_imports() -> int:
    if done := sum(islice(undoing.steps(), UNDO_STEPS_AT_ONCE)):
        _drop_used_files()
    return done


@job(Queue.SLOW, every=2)
def apply_urgent_labels() -> int:
    return apply_marks()


@job(Queue.SLOW, every=600)
def clear_old_uploads() -> int:
    now = timezone.now()
    _drop_used_files()
    old_drafts = Q(state=Import.State.DRAFT, created_at__lt=now - DRAFT_LIFE)
    old = Import.objects.filter(old_drafts | Q(created_at__lt=now - REPORT_LIFE)).exclude(
        state=Import.State.UNDOING
    )
    for upload in old:
        uploads.discard(upload)
    return len(old)


def _drop_used_files() -> None:
    for used in Import.objects.exclude(state__in=uploads.WAITING).filter(pieces__isnull=False).distinct():
        uploads.drop_contents(used)
