"""Hands a stranger's file to a browser, in a way that cannot run as one of our pages."""

import re

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from ingest.models import Attachment, AttachmentFile

# A browser may show or play these, by their extensions. SVG is not among them, since it can hold scripts.
PLAYABLE = {
    "image/jpeg": "jpg",
    "image/png": "png",
    "image/gif": "gif",
    "image/webp": "webp",
    "audio/ogg": "ogg",
    "audio/mpeg": "mp3",
    "audio/mp4": "m4a",
    "audio/aac": "aac",
    "audio/wav": "wav",
    "video/mp4": "mp4",
    "video/webm": "webm",
}
# Any other file is saved as `.bin`, so that it does not run from the user's disk either.
SAVED = {
    "application/pdf": "pdf",
    "audio/amr": "amr",
    "audio/3gpp": "3gp",
    "image/heic": "heic",
    "text/plain": "txt",
    "text/vcard": "vcf",
    "text/x-vcard": "vcf",
    "video/3gpp": "3gp",
}
RANGE = re.compile(r"bytes=([0-9]{1,9})-([0-9]{1,9})?")


def player_for(attachment: Attachment) -> str:
    """`image`, `audio` or `video`, or empty if the file can only be saved."""
    return attachment.content_type.partition("/")[0] if attachment.content_type in PLAYABLE else ""


def response_for(attachment: Attachment, asked_range: str) -> HttpResponse:
    if position := attachment.position:
        point = {"type": "Point", "coordinates": [position.longitude, position.latitude]}
        return JsonResponse(point, content_type="application/geo+json")
    content = bytes(get_object_or_404(AttachmentFile, attachment=attachment).content)
    is_playable, extension = (
        bool(player_for(attachment)),
        (PLAYABLE | SAVED).get(attachment.content_type, "bin"),
    )
    name = f"message-{attachment.message_id}-{attachment.number}.{extension}"
    headers = {
        "Content-Type": attachment.content_type if is_playable else "application/octet-stream",
        "Content-Disposition": content_disposition_header(not is_playable, name),
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Accept-Ranges": "bytes",
    }
    # Safari plays sound and video only from a server that gives parts of a file.
    if found := RANGE.fullmatch(asked_range):
        first, last = int(found[1]), min(int(found[2] or len(content)), len(content) - 1)
        if first <= last:
            headers["Content-Range"] = f"bytes {first}-{last}/{len(content)}"
            return HttpResponse(content[first : last + 1], status=206, headers=headers)
    return HttpResponse(content, headers=headers)
