"""Keeps an uploaded file, encrypted, from its preview until it has been imported."""

import base64
import contextlib
import json
import zlib
from typing import Any, TypedDict, cast
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from ingest.crypto import decrypt, encrypt
from ingest.tables.dates import DateOrder
from ingest.tables.limits import MEGABYTE
from ingest.tables.reader import Upload, read_table
from ingest.tables.table import Table
from ingest.tables.values import quoted
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.masking import text_for
from triage.core.abilities import Can
from triage.core.errors import ConflictError
from triage.core.wakeups import wake
from triage.setup.files import plans
from triage.setup.files.importing import COLUMNS, OPTIONAL_COLUMNS, ImportOptions, MessageFile
from triage.setup.files.models import Import, Piece
from triage.setup.files.repeats import Repeats

MAX_WAITING_UPLOADS = 10
PIECE_BYTES = MEGABYTE  # Each is a transaction of its own, short enough not to hold up intake.
PLANNED_AT_ONCE_BYTES = 300_000  # A worker reads a larger file.
PREVIEW_ROWS = 5
PREVIEW_CELL_LENGTH = 200
REJECTIONS_KEPT = 1000
LINKS_AT_ONCE = 5000
PLAN_PARTS = ("used", "left_out", "reading", "notes")
WAITING = [Import.State.DRAFT, Import.State.RUNNING]
FINISHED = [Import.State.DONE, Import.State.STOPPED, Import.State.UNDONE]


class Preview(TypedDict):
    headings: list[str]
    rows: list[list[str]]
    guesses: dict[str, str]  # The heading that each of our columns was found under.
    has_header: bool


def imports_of(user: User) -> QuerySet[Import]:
    """Admins also have those that were made by command."""
    return Import.objects.filter(Q(user=user) | Q(user=None) if user.can(Can.ADMINISTER) else Q(user=user))


def receive(user: User, file: Upload) -> Import:
    if user.imports.filter(state__in=WAITING).count() >= MAX_WAITING_UPLOADS:
        raise InputError(_("You have %d uploads waiting. Start or discard one first.") % MAX_WAITING_UPLOADS)
    upload = Import(user=user, name=file.name[-200:], language=get_language() or "")
    preview = _preview(upload, file)
    upload.save()
    _store_pieces(upload, file)
    # This comes last, so that only a complete upload can be started.
    upload.sealed_preview = encrypt_json(preview)
    upload.save(update_fields=["sealed_preview"])
    plan_soon(upload)
    return upload


def replace_contents(upload: Import, file: Upload) -> None:
    """A running import starts again from its first row. What it has stored is not stored twice."""
    preview = encrypt_json(_preview(upload, file))
    unfinished = Import.objects.filter(pk=upload.pk, state__in=WAITING)
    with transaction.atomic():
        if unfinished.update(sealed_preview=preview, sealed_plan="", revision=F("revision") + 1, done=0):
            unfinished.filter(state=Import.State.RUNNING).update(rewritten=True)
            drop_contents(upload)
            _store_pieces(upload, file)
    wake("files.run_imports")


def _store_pieces(upload: Import, file: Upload) -> None:
    for at in range(0, len(file.data), PIECE_BYTES):
        Piece.objects.create(upload=upload, sealed=_encrypt_bytes(file.data[at : at + PIECE_BYTES]))


def choose(
    upload: Import,
    columns: dict[str, str],
    labels: dict[str, str],
    version: int | None = None,
    **choices: Any,
) -> None:
    """What is not given stays as it was last chosen. `version` is the revision that the user has seen."""
    preview, before = preview_of(upload), upload.columns
    has_header = choices.get("has_header", upload.has_header)
    if upload.state == Import.State.DRAFT and preview and has_header != upload.has_header:
        upload.has_header, before = has_header, {}  # The columns have other headings now.
        preview = _preview(upload, contents_of(upload))
        choices["sealed_preview"] = encrypt_json(preview)
    guesses = preview["guesses"] if preview else {}
    chosen = {name: each for name, each in (before | columns).items() if each != guesses.get(name)}
    choices |= {"columns": chosen, "labels": upload.labels | labels, "language": get_language() or ""}
    draft = Import.objects.filter(pk=upload.pk, state=Import.State.DRAFT).exclude(sealed_preview="")
    as_seen = draft if version is None else draft.filter(revision=version)
    if not as_seen.update(**choices, sealed_plan="", revision=F("revision") + 1, error="", attempts=0):
        if draft.exists():
            raise ConflictError(_("This import has changed meanwhile. Reload the page to see how."))
        raise ConflictError(_("This import has already been started."))
    upload.refresh_from_db()


def options_of(upload: Import) -> ImportOptions:
    preview = preview_of(upload)
    if preview is None:
        raise ConflictError(_("This import has already been started."))
    chosen = {name: heading for name, heading in (preview["guesses"] | upload.columns).items() if heading}
    if "text" not in chosen:
        raise InputError(_("Choose the column that holds the messages' text."))
    ours = [heading for name, heading in chosen.items() if name in COLUMNS]
    if not set(chosen.values()) <= set(preview["headings"]):
        raise InputError(_("Choose each column from the file's headings."))
    if twice := [heading for heading in ours if ours.count(heading) > 1]:
        raise InputError(_("The column %s is chosen twice. Choose it only once.") % quoted(twice[0]))
    order, zone = cast(DateOrder, upload.date_order) or None, upload.time_zone and ZoneInfo(upload.time_zone)
    return ImportOptions(
        upload.columns,
        order,
        zone or None,
        upload.gateway,
        upload.labels,
        upload.fully_coded,
        upload.has_header,
    )


def plan_soon(upload: Import) -> None:
    if upload.pieces.count() == 1 and len(contents_of(upload).data) <= PLANNED_AT_ONCE_BYTES:
        make_plan(upload)
        upload.refresh_from_db()
    else:
        wake("files.plan_imports")


def make_plan(upload: Import) -> None:
    """It is thrown away if the choices or the file have changed meanwhile."""
    try:
        options = options_of(upload)
        file = MessageFile(contents_of(upload), options)
        preview, new = (
            plans.describe(file, dry_run=True),
            Repeats(file, upload.user, upload.series).count_new(),
        )
        counts = {"new": new, "already_here": len(file) - new, **file.counts}
        details = {
            "counts": counts,
            "labels": plans.labels_of(file),
            "new_categories": plans.new_categories(file),
        }
        save_plan(
            upload, {name: getattr(preview, name) for name in PLAN_PARTS} | details | {"problem": ""}, file
        )
    except InputError as error:
        save_plan(upload, {"problem": str(error)})


def save_plan(upload: Import, plan: dict[str, Any], file: MessageFile | None = None) -> None:
    unchanged = Import.objects.filter(pk=upload.pk, state=Import.State.DRAFT, revision=upload.revision)
    unchanged.update(sealed_plan=encrypt_json(plan), sealed_rejections=seal_rejections(file) if file else "")


def seal_rejections(file: MessageFile) -> str:
    """Erasure needs to know the sender of each rejected row."""
    first = sorted(file.table.rejections.items())[:REJECTIONS_KEPT]
    return encrypt_json([rejection._asdict() | {"sender": file.senders[index]} for index, rejection in first])


def start(upload: Import) -> None:
    options_of(upload)
    draft = Import.objects.filter(pk=upload.pk, state=Import.State.DRAFT)
    started_at = upload.started_at or (None if upload.added else timezone.now())
    if not draft.update(state=Import.State.RUNNING, started_at=started_at, attempts=0, done=0):
        raise ConflictError(_("This import has already been started."))
    upload.refresh_from_db()
    wake("files.run_imports")


def contents_of(upload: Import) -> Upload:
    return Upload(upload.name, b"".join(_decrypt_bytes(piece.sealed) for piece in upload.pieces.iterator(1)))


def drop_contents(upload: Import) -> None:
    for pk in list(Piece.objects.filter(upload=upload.pk).values_list("pk", flat=True)):
        Piece.objects.filter(pk=pk).delete()


def discard(upload: Import) -> None:
    """An import that is under way only stops, so that it can still be undone. Its messages stay."""
    under_way = Import.objects.filter(
        Q(state=Import.State.RUNNING) | Q(state=Import.State.DRAFT, added__gt=0)
    )
    if under_way.filter(pk=upload.pk).update(state=Import.State.STOPPED, sealed_preview="", sealed_plan=""):
        drop_contents(upload)
    elif upload.state != Import.State.RUNNING:  # Otherwise it has finished just now.
        delete(upload)


def delete(upload: Import) -> None:
    """One that is being undone stays."""
    idle = Import.objects.filter(pk=upload.pk).exclude(state=Import.State.UNDOING)
    if idle.update(state=Import.State.DONE, started_at=None):
        drop_contents(upload)
        while some := list(upload.messages.values_list("pk", flat=True)[:LINKS_AT_ONCE]):
            upload.messages.filter(pk__in=some).delete()
        upload.delete()


def preview_of(upload: Import) -> Preview | None:
    return json.loads(_decrypt_bytes(upload.sealed_preview)) if upload.sealed_preview else None


def plan_of(upload: Import) -> dict[str, Any] | None:
    return json.loads(_decrypt_bytes(upload.sealed_plan)) if upload.sealed_plan else None


def rejections_of(upload: Import) -> list[dict[str, str]]:
    return [{"where": row["where"], "reason": row["reason"]} for row in rejections_with_senders(upload)]


def rejections_with_senders(upload: Import) -> list[dict[str, str]]:
    return json.loads(_decrypt_bytes(upload.sealed_rejections)) if upload.sealed_rejections else []


def encrypt_json(value: object) -> str:
    return _encrypt_bytes(json.dumps(value).encode())


def _encrypt_bytes(data: bytes) -> str:
    return encrypt(base64.b64encode(zlib.compress(data, 1)).decode())


def _decrypt_bytes(sealed: str) -> bytes:
    return zlib.decompress(base64.b64decode(decrypt(sealed)))


def _preview(upload: Import, file: Upload) -> Preview:
    table, user = _top_of(file, upload.has_header), cast(User, upload.user)
    if not table.columns:
        raise InputError(_("This file has no header row."))
    return {
        "headings": [table.headings[name] for name in table.columns],
        "rows": [
            [text_for(user, cell)[:PREVIEW_CELL_LENGTH] for cell in row]
            for row in zip(*(cells[:PREVIEW_ROWS] for cells in table.cells.values()), strict=True)
        ],
        "guesses": {name: table.headings[name] for name in COLUMNS if name in table.columns},
        "has_header": table.has_header,
    }


def _top_of(file: Upload, has_header: bool | None) -> Table:
    with contextlib.suppress(InputError):
        return read_table(
            file, ("text",), OPTIONAL_COLUMNS, has_header=has_header, lenient=True, top_only=True
        )
    return read_table(file, (), OPTIONAL_COLUMNS, has_header=has_header, lenient=True, top_only=True)
