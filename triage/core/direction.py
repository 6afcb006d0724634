"""Keeps users' text from reversing the words around it."""

import re

from django.http import HttpRequest, HttpResponse, HttpResponseBase

from triage.core.middleware import Handler

# Embeddings, overrides and isolates (U+202A-202E, U+2066-2069) in UTF-8. Plain direction marks stay.
CONTROL = re.compile(rb"\xe2(?:\x80[\xaa-\xae]|\x81[\xa6-\xa9])")
BETWEEN_TAGS = re.compile(rb">[^<]+")


def drop_direction_controls(get_response: Handler) -> Handler:
    """<bdi> is not enough: a name may stand inside a sentence, and a stray U+2069 ends an isolate early.

    Attributes keep their controls, so that a form sends back exactly what is stored.
    """

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_page = response.get("Content-Type", "").startswith("text/html")
        if is_page and isinstance(response, HttpResponse) and CONTROL.search(response.content):
            response.content = BETWEEN_TAGS.sub(lambda text: CONTROL.sub(b"", text[0]), response.content)
        return response

    return middleware
