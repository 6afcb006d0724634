"""Compresses a long download on a second core, while its next part is being made."""

import gzip
import io
import re
import secrets
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from django.http import HttpRequest, StreamingHttpResponse
from django.utils.cache import patch_vary_headers

LEVEL = 4  # Django's 6 takes over twice as long, for 4% fewer bytes.
MOST_PADDING = 100


def compress(request: HttpRequest, response: StreamingHttpResponse) -> StreamingHttpResponse:
    """`GZipMiddleware` then leaves the response alone."""
    if re.search(r"\bgzip\b", request.headers.get("Accept-Encoding", "")):
        response.streaming_content = _gzipped(cast(Iterable[bytes], response.streaming_content))
        response.headers["Content-Encoding"] = "gzip"
        patch_vary_headers(response, ["Accept-Encoding"])
    return response


def _gzipped(parts: Iterable[bytes]) -> Iterator[bytes]:
    # As in Django, a name of random length keeps the size from revealing the content (BREACH).
    name, buffer = "a" * secrets.randbelow(MOST_PADDING), io.BytesIO()
    with gzip.GzipFile(name, "wb", LEVEL, buffer, mtime=0) as file, ThreadPoolExecutor(1) as pool:
        writing = pool.submit(file.write, b"")
        for part in parts:
            writing.result()
            ready = buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
            writing = pool.submit(file.write, part)
            if ready:
                yield ready
        writing.result()
    yield buffer.getvalue()
