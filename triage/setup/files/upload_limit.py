"""Refuses an oversized upload by its stated length, before any of it is read or written to disk."""

from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadhandler import FileUploadHandler
from django.utils.translation import gettext as _

from ingest.tables.limits import MEGABYTE
from lexicons.errors import InputError

MAX_UPLOAD_BYTES = 50 * MEGABYTE


class UploadTooLargeError(InputError, RequestDataTooBig):
    """It has both bases, so that it becomes a 400 in a view and also in Django's middleware."""


class UploadLimit(FileUploadHandler):
    """It comes first in FILE_UPLOAD_HANDLERS, and passes the data on to the others."""

    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, boundary: str, encoding: str | None = None
    ) -> None:
        if content_length > MAX_UPLOAD_BYTES:
            raise UploadTooLargeError(
                _("An upload can be at most %d MB. Split the file, or import it with a command.")
                % (MAX_UPLOAD_BYTES // MEGABYTE)
            )

    def receive_data_chunk(self, raw_data: bytes, start: int) -> bytes:
        return raw_data

    def file_complete(self, file_size: int) -> None:
        return None
