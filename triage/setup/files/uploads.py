"""Keeps an uploaded file, encrypted, from its preview until it has been imported."""

import base64
import contextlib
import json
import zlib
from typing import Any, TypedDict

from django.db import transaction
from django.utils.translation import gettext as _

from ingest.crypto import decrypt, encrypt
from ingest.tables.limits import MEGABYTE
from ingest.tables.reader import Upload, read_table
from ingest.tables.table import Table
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.masking import text_for
from triage.core.errors import ConflictError
from triage.core.wakeups import wake
from triage.setup.files.importing import COLUMNS, OPTIONAL_COLUMNS
from triage.setup.files.models import Import, Piece

MAX_WAITING_UPLOADS = 10
PIECE_BYTES = MEGABYTE  # Each is a transaction of its own, short enough not to hold up intake.
PREVIEW_ROWS = 5
PREVIEW_CELL_LENGTH = 200


class Preview(TypedDict):
    headings: list[str]
    rows: list[list[str]]
    guesses: dict[str, str]  # The heading that each of our columns was found under.


def receive(user: User, file: Upload) -> Import:
    if user.imports.exclude(state=Import.State.DONE).count() >= MAX_WAITING_UPLOADS:
        raise InputError(_("You have %d uploads waiting. Start or discard one first.") % MAX_WAITING_UPLOADS)
    preview = _preview(user, file)
    upload = Import.objects.create(user=user, name=file.name[-200:])
    _store_pieces(upload, file)
    # This comes last, so that only a complete upload can be started.
    upload.sealed_preview = encrypt_json(preview)
    upload.save(update_fields=["sealed_preview"])
    return upload


def replace_contents(upload: Import, file: Upload) -> None:
    """A running import starts again from its first row. What it has stored is not stored twice."""
    preview = encrypt_json(_preview(upload.user, file))
    unfinished = Import.objects.filter(pk=upload.pk).exclude(state=Import.State.DONE)
    with transaction.atomic():
        if unfinished.update(sealed_preview=preview, done=0):
            unfinished.filter(state=Import.State.RUNNING).update(rewritten=True)
            drop_contents(upload)
            _store_pieces(upload, file)
    wake("files.run_imports")


def _store_pieces(upload: Import, file: Upload) -> None:
    for at in range(0, len(file.data), PIECE_BYTES):
        Piece.objects.create(upload=upload, sealed=_encrypt_bytes(file.data[at : at + PIECE_BYTES]))


def start(upload: Import, columns: dict[str, str], **options: Any) -> None:
    preview = preview_of(upload)
    if upload.state != Import.State.DRAFT or preview is None:
        raise ConflictError(_("This import has already been started."))
    chosen = {name: heading for name, heading in (preview["guesses"] | columns).items() if heading}
    if "text" not in chosen:
        raise InputError(_("Choose the column that holds the messages' text."))
    if not set(chosen.values()) <= set(preview["headings"]) or len(set(chosen.values())) < len(chosen):
        raise InputError(_("Choose each column from the file's headings, and each heading only once."))
    changed = {name: heading for name, heading in columns.items() if heading != preview["guesses"].get(name)}
    Import.objects.filter(pk=upload.pk, state=Import.State.DRAFT).update(
        state=Import.State.RUNNING, columns=changed, error="", attempts=0, done=0, added=0, **options
    )
    upload.refresh_from_db()
    wake("files.run_imports")


def contents_of(upload: Import) -> Upload:
    return Upload(upload.name, b"".join(_decrypt_bytes(piece.sealed) for piece in upload.pieces.iterator(1)))


def drop_contents(upload: Import) -> None:
    for pk in list(Piece.objects.filter(upload=upload.pk).values_list("pk", flat=True)):
        Piece.objects.filter(pk=pk).delete()


def discard(upload: Import) -> None:
    """A running import stops. The messages that it has stored stay."""
    Import.objects.filter(pk=upload.pk).update(state=Import.State.DONE)
    drop_contents(upload)
    upload.delete()


def preview_of(upload: Import) -> Preview | None:
    return json.loads(_decrypt_bytes(upload.sealed_preview)) if upload.sealed_preview else None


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


def _preview(user: User, file: Upload) -> Preview:
    table = _top_of(file)
    if not table.columns:
        raise InputError(_("This file has no header row."))
    return {
        "headings": [table.headings[name] for name in table.columns],
        "rows": [
            [text_for(user, cell)[:PREVIEW_CELL_LENGTH] for cell in row]
            for row in zip(*(cells[:PREVIEW_ROWS] for cells in table.cells.values()), strict=True)
        ],
        "guesses": {name: table.headings[name] for name in COLUMNS if name in table.columns},
    }


def _top_of(file: Upload) -> Table:
    with contextlib.suppress(InputError):
        return read_table(file, ("text",), OPTIONAL_COLUMNS, lenient=True, top_only=True)
    return read_table(file, (), OPTIONAL_COLUMNS, lenient=True, top_only=True)
