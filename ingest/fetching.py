"""Fetches attachments' files into the database, where erasure and backups reach them."""

import shutil
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, Sum
from django.utils import timezone
from django.utils.translation import gettext_noop

from ingest.adapters.base import Adapter
from ingest.adapters.registry import adapter_for
from ingest.attachments import kind_of
from ingest.calls import MAX_CALL_SECONDS, UNREADABLE
from ingest.downloads import NO_ANSWER, REFUSED, Download, DownloadError, Login, download
from ingest.intake import short
from ingest.limits import MAX_DAILY_FILE_BYTES
from ingest.models import Attachment, AttachmentFile, Message
from ingest.refusals import note_refusal

State = Attachment.State

AT_ONCE = 4
MOST_ATTEMPTS = 15  # They span about a day and a half.
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=10), timedelta(hours=12)
SPARE_DISK_BYTES = 500 * 2**20  # Files must never take the room that messages need.
DISK_IS_FULL = gettext_noop("The server's disk is nearly full.")
TOO_MANY = gettext_noop("This person has sent too many files in one day.")


def fetch_due() -> int:
    """Fetches a few files at once, in threads without the database. Returns how many it tried."""
    now = timezone.now()
    # A wait that is longer than we would ever set comes from before the clock was set back.
    is_due = Q(next_attempt_at=None) | Q(next_attempt_at__lte=now) | Q(next_attempt_at__gt=now + LONGEST_WAIT)
    waiting = Attachment.objects.filter(is_due, state=State.WAITING, message__gateway__enabled=True)
    due = list(waiting.select_related("message__gateway").order_by("attempts", "pk")[:AT_ONCE])
    if not due:
        return 0
    pool = ThreadPoolExecutor(len(due))
    calls: dict[Attachment, Future[Download]] = {}
    for each in due:
        if shutil.disk_usage(settings.DATA_DIR).free < SPARE_DISK_BYTES:
            _put_off(each, DISK_IS_FULL)
        elif _bytes_today(each.message) >= MAX_DAILY_FILE_BYTES:
            _put_off(each, TOO_MANY)
        elif gateway := each.message.gateway:
            calls[each] = pool.submit(_fetch, adapter_for(gateway), each.source)
    pool.shutdown(wait=False)
    wait(calls.values(), MAX_CALL_SECONDS)
    for each, call in calls.items():
        error = call.exception() if call.done() else DownloadError(NO_ANSWER)
        if error is None:
            _keep(each, call.result())
        elif isinstance(error, DownloadError):
            _put_off(each, str(error), is_final=error.is_final)
        else:
            _put_off(each, NO_ANSWER)
    return len(due)


def _fetch(adapter: Adapter, url: str) -> Download:
    trusted = [value for name, value in adapter.options.items() if name.endswith("_url") and value]
    credentials = adapter.login_for_file(url)
    login = Login(adapter.options["api_url"], *credentials) if credentials else None
    found = download(url, trusted, login)
    try:
        listed = adapter.file_listed_in(url, found.content)
    except UNREADABLE:
        raise DownloadError(REFUSED) from None
    return download(listed, trusted, login) if listed else found


def _bytes_today(message: Message) -> int:
    since = timezone.now() - timedelta(days=1)
    theirs = Attachment.objects.filter(message__sender=message.sender_id, message__received_at__gt=since)
    return theirs.aggregate(total=Sum("size", default=0))["total"]


@transaction.atomic
def _keep(attachment: Attachment, found: Download) -> None:
    """Nothing is stored if the message was erased, or the file removed, while it was being fetched."""
    # The message is locked first, as erasure does.
    message = Message.objects.filter(pk=attachment.message_id)
    list(message.select_for_update(no_key=True).values_list("pk"))
    kind = kind_of(found.content_type) if attachment.kind == Attachment.Kind.FILE else attachment.kind
    facts = {"kind": kind, "content_type": short(found.content_type, 100), "size": len(found.content)}
    still_waiting = Attachment.objects.filter(pk=attachment.pk, state=State.WAITING)
    if still_waiting.update(state=State.READY, source_encrypted="", problem="", **facts):
        AttachmentFile.objects.create(attachment=attachment, content=found.content)
        kinds = Attachment.objects.filter(message=attachment.message_id).values_list("kind", flat=True)
        message.update(attached=" ".join(kinds))


def _put_off(attachment: Attachment, problem: str, *, is_final: bool = False) -> None:
    attempts = attachment.attempts + 1
    Attachment.objects.filter(pk=attachment.pk, state=State.WAITING).update(
        state=State.FAILED if is_final or attempts >= MOST_ATTEMPTS else State.WAITING,
        problem=problem,
        attempts=attempts,
        next_attempt_at=timezone.now() + min(FIRST_WAIT * 2**attachment.attempts, LONGEST_WAIT),
    )
    if gateway := attachment.message.gateway:
        note_refusal(gateway, f"Fetching a file: {problem}")
