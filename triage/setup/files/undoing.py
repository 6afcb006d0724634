"""Takes an import back, in short steps that can each run twice.

It spares the messages that staff have worked on. It never ends a STOP, nor a hold on a message that stays.
"""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any, cast

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from ingest.consent import set_opted_out
from ingest.id_lists import id_list
from ingest.large_writes import large_write
from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.visibility import clearances, is_visible_to
from triage.categories.catalogue import remove_category
from triage.categories.matrix.ledger import changing, mark_stale, touch
from triage.categories.models import Answer, Category, Verdict
from triage.categories.reading.rereading import reread_later
from triage.core.pacing import Pacer
from triage.core.wakeups import wake
from triage.desk.inbox.models import Event, Need
from triage.detection.alerts.scoring import marks_changed
from triage.fields.models import Value
from triage.governance.protection.erasure import erase_messages, keys_to, locked
from triage.governance.protection.retention import forget_idle_senders
from triage.setup.files.models import Import, ImportedMessage, WaitingMark

STEP = 1000
# Any row that points at a message or a category is taken for someone's work, so no new table is overlooked.
# These tables are the exceptions: a row is work only if it meets the condition, or never.
WORK_ON_MESSAGES = {
    "categories.Entry": Q(case__isnull=False),
    "categories.Verdict": Q(user__isnull=False),
    "categories.Restriction": Q(released=True),
    "inbox.Event": Q(user__isnull=False),
    "fields.Value": Q(by_staff=True),
    "polls.Reply": Q(ruled_by__isnull=False),
    "quality.Draw": ~Q(status=0),
    **dict.fromkeys(["ingest.MessageAddress", "inbox.Claim", "pipeline.WaitingTranslation"]),
    **dict.fromkeys(["files.ImportedMessage", "files.WaitingMark"]),
}
WORK_ON_CATEGORIES: dict[str, Q | None] = dict.fromkeys(
    ["categories.ModelVersion", "categories.ScreenSweep", "quality.Tail", "team.AuditRestriction"]
)
# What staff do to the parts of an entry that a file can set.
STAFF_EVENTS = {
    **dict.fromkeys(["urgent", "urgent_marked"], (Event.Kind.URGENT, Event.Kind.NOT_URGENT)),
    **dict.fromkeys(["language", "language_source"], (Event.Kind.LANGUAGE,)),
    "translation": (Event.Kind.TRANSLATE,),
}


def begin(user: User | None, upload: Import) -> None:
    """A running import stops at once. A worker, or `finish_undos`, does the rest."""
    if upload.started_at is None:
        raise InputError(why_not(upload))
    waiting = Import.objects.filter(pk=upload.pk).exclude(
        state__in=[Import.State.UNDOING, Import.State.UNDONE]
    )
    with changing():
        if waiting.update(
            state=Import.State.UNDOING, undone_by=user, sealed_preview="", sealed_plan="", error=""
        ):
            audit(user, "import undone", f"#{upload.pk}")
    upload.refresh_from_db()
    wake("files.undo_imports")


def why_not(upload: Import) -> str:
    if upload.started_at:
        return ""
    if upload.state == Import.State.DRAFT and not upload.added:
        return _("This import has not been started, so there is nothing to undo.")
    return _(
        "This import cannot be undone. It was made by an older version, which kept no record of its messages."
    )


def outcome(user: User | None, upload: Import) -> dict[str, Any]:
    """What an undo would do, or has done. No figure depends on a message that the user may not see."""
    links = upload.messages.filter(is_new=True)
    if upload.state != Import.State.UNDONE:
        links = links.filter(_is_worked_on(Message, WORK_ON_MESSAGES, "message"))
    knows_all = user is None or len(clearances(user)) == Category.objects.filter(restricted=True).count()
    return {
        "state": upload.state,
        "obstacle": why_not(upload),
        "spared": (links.filter(is_visible_to(user, "message")) if user else links).count(),
        "removed": upload.removed if knows_all else None,
        "categories": sorted(_new_categories(upload).values_list("name", flat=True)),
    }


def undo_step() -> int:
    """Gives how much it did, which is 0 once no undo is waiting."""
    upload = Import.objects.filter(state=Import.State.UNDOING).order_by("pk").first()
    if upload is None:
        return 0
    waiting = upload.messages.filter(is_spared=False)
    message_ids = list(waiting.values_list("message", flat=True)[:STEP])
    with large_write(len(message_ids)), locked(message_ids):
        if message_ids:
            # Read again, since a command and a worker may both be at work.
            _take_back(upload, waiting.filter(message__in=id_list(message_ids)))
        elif Import.objects.filter(pk=upload.pk, state=Import.State.UNDOING).update(
            state=Import.State.UNDONE
        ):
            _remove_categories(upload)
    return len(message_ids) or 1


def steps() -> Iterator[int]:
    """Pauses between them to let live messages in."""
    pacer = Pacer()
    while Import.objects.filter(state=Import.State.UNDOING).exists():
        with pacer.turn():
            done = undo_step()
        yield done


def finish_undos() -> int:
    return sum(steps())


def _is_worked_on(model: type[Message | Category], exceptions: dict[str, Q | None], field: str) -> Q:
    condition = Q()
    for key in keys_to(model, besides=[]):
        if (is_work := exceptions.get(key.model._meta.label, Q())) is not None:
            condition |= Q(Exists(key.model._base_manager.filter(is_work, **{key.name: OuterRef(field)})))
    return condition


def _take_back(upload: Import, links: QuerySet[ImportedMessage]) -> None:
    new = Message.objects.filter(pk__in=links.filter(is_new=True).values("message"))
    going = set(new.exclude(_is_worked_on(Message, WORK_ON_MESSAGES, "pk")).values_list("pk", flat=True))
    theirs = links.exclude(message__in=id_list(going))
    _take_back_verdicts(upload, list(theirs.values_list("message", flat=True)))
    for link in links.filter(changes__isnull=False):
        _take_back_changes(link, is_going=link.message_id in going)
    theirs.filter(is_new=False).delete()
    theirs.update(is_spared=True)
    if going:
        _remove(going, upload.undone_by)
        Import.objects.filter(pk=upload.pk).update(removed=F("removed") + len(going))


def _remove(message_ids: Collection[int], by: User | None) -> None:
    messages = Message.objects.filter(pk__in=id_list(message_ids))
    senders = set(messages.exclude(sender=None).values_list("sender", flat=True))
    # Without a fingerprint, the file can be imported again. Without a text, erasure does not look for copies
    # that staff have made themselves, such as a table in the lab.
    messages.update(fingerprint=None, text="")
    erase_messages(sorted(message_ids), by=by)
    forget_idle_senders(senders)  # Their STOPs stay.


def _take_back_verdicts(upload: Import, message_ids: list[int]) -> None:
    """A yes stays where a hold or an outcome rests on it."""
    need = Need.objects.filter(message=OuterRef("message"), category=OuterRef("category"))
    verdicts = Verdict.objects.filter(
        message__in=message_ids, user=None, at=cast(datetime, upload.started_at)
    )
    verdicts = verdicts.exclude(Q(Exists(need)) | Q(category__restricted=True), answer=Answer.YES)
    if pairs := list(verdicts.values_list("message", "category")):
        verdicts.delete()
        touch({pk for pk, _category in pairs})
        mark_stale({category for _pk, category in pairs})


def _take_back_changes(link: ImportedMessage, *, is_going: bool) -> None:
    changes, pk = link.changes or {}, link.message_id
    if is_going and changes.get("ended_stop"):
        sender = link.message.sender
        if sender and sender.opted_at in (None, link.message.sent_at):  # They have said nothing since.
            set_opted_out(sender.pk, True, None)
    if "values" in changes:
        Value.objects.filter(pk__in=changes["values"], by_staff=False).delete()
        touch([pk])
    if "entry" in changes:
        WaitingMark.objects.filter(message=pk).delete()
        done = set(Event.objects.filter(message=pk).values_list("kind", flat=True))
        before = {name: was for name, was in changes["entry"].items() if done.isdisjoint(STAFF_EVENTS[name])}
        if "urgent" in before:
            marks_changed()
        if "translation" in before:
            reread_later([pk])
        touch([pk], **before)


def _new_categories(upload: Import) -> QuerySet[Category]:
    return Category.objects.filter(pk__in=list(map(int, upload.new_categories)))


def _remove_categories(upload: Import) -> None:
    untouched = _new_categories(upload).filter(
        parent=None, definition="", former_slugs=[], kind=Category.Kind.CASES
    )
    for category in untouched.exclude(_is_worked_on(Category, WORK_ON_CATEGORIES, "pk")):
        if category.name == upload.new_categories[str(category.pk)]:
            remove_category(upload.undone_by, category)
