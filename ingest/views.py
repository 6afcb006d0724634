"""Where gateways post. A 2xx answer is given only after the commit."""

import logging
from typing import Any

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse

from ingest.adapters.base import Adapter
from ingest.adapters.json import read_message
from ingest.adapters.registry import adapter_for
from ingest.crypto import same_secret
from ingest.events import record_events
from ingest.gateways import gateway_with_id, gateway_with_secret, secret_in_url
from ingest.group_commit import store_together
from ingest.intake import Incoming
from ingest.limits import MAX_BATCH_BYTES, MAX_BATCH_SIZE
from ingest.models import Gateway
from ingest.payloads import Hook, TooLargeError, read_body, read_json
from ingest.refusals import note_refusal
from lexicons.errors import InputError

logger = logging.getLogger(__name__)

UNAVAILABLE = "The database is not available, so nothing was stored. Please send it again."
SWITCHED_OFF = "This gateway is switched off."
BAD_SIGNATURE = "The signature is missing, wrong or old. Check the secret, the public address and the clocks."
WRONG_BEARER = "A post to the JSON endpoint had a wrong secret, or none. Every JSON gateway lists these."
RETRY_SECONDS = 5


def post_messages(request: HttpRequest) -> HttpResponse:
    """`POST /api/v1/messages/`: one message or a list, with a JSON gateway's secret as the bearer token."""
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    try:
        gateway = gateway_with_secret(secret.strip()) if scheme.lower() == "bearer" else None
        if gateway is None:
            for each in Gateway.objects.filter(kind="json"):  # We cannot tell which one was meant.
                note_refusal(each, WRONG_BEARER)
            detail = "Send a JSON gateway's secret in the header Authorization: Bearer SECRET."
            return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
        if not gateway.enabled:
            return _refuse(gateway, 403, SWITCHED_OFF)
        try:
            posted = read_json(read_body(request, MAX_BATCH_BYTES))
            return _store_list(gateway, posted) if isinstance(posted, list) else _store_one(gateway, posted)
        except InputError as error:
            return _refuse(gateway, _status_of(error), str(error))
    except Error as error:
        return _unavailable(error, JsonResponse({"detail": UNAVAILABLE}, status=503))


def take_hook(request: HttpRequest, gateway_id: str, secret: str = "") -> HttpResponse:
    """A gateway's own address, for its messages and its delivery reports."""
    # Until we know the gateway, any body that we answer with could be texted to the sender.
    if request.method not in ("GET", "POST"):
        return HttpResponseNotAllowed(["GET", "POST"], content_type="text/plain")
    try:
        gateway = gateway_with_id(int(gateway_id))
        if gateway is None:
            return HttpResponse(status=403, content_type="text/plain")
        adapter, hook = adapter_for(gateway), Hook(request)
        try:
            if cause := _why_refused(adapter, hook, secret):
                status = 403
            else:
                record_events(adapter, adapter.read(hook))
                return adapter.acknowledge()
        except InputError as error:
            status, cause = _status_of(error), str(error)
        note_refusal(gateway, cause)
        return adapter.refuse(status, cause)
    except Error as error:
        return _unavailable(error, HttpResponse(status=503, content_type="text/plain"))


def _why_refused(adapter: Adapter, hook: Hook, url_secret: str) -> str | None:
    secrets = adapter.gateway.valid_secrets
    if adapter.must_sign(hook):
        if not any(adapter.is_signed(hook, secret) for secret in secrets):
            return BAD_SIGNATURE
    elif not any(same_secret(url_secret, secret_in_url(adapter, secret)) for secret in secrets):
        return "The secret in the address is wrong."
    return None if adapter.gateway.enabled else SWITCHED_OFF


def _store_one(gateway: Gateway, posted: Any) -> HttpResponse:
    (stored,) = store_together(gateway, [read_message(posted)])
    return JsonResponse(stored._asdict(), status=201 if stored.is_new else 200)


def _store_list(gateway: Gateway, posted: list[Any]) -> HttpResponse:
    """A bad message never stops the others. The answer is then 400, because 2xx means that all are stored."""
    if len(posted) > MAX_BATCH_SIZE:
        raise TooLargeError(f"A list may hold {MAX_BATCH_SIZE:,} messages.")
    messages: list[Incoming] = []
    faults: dict[int, str] = {}
    for position, item in enumerate(posted):
        try:
            messages.append(read_message(item))
        except InputError as error:
            faults[position] = str(error)
    stored = store_together(gateway, messages)
    results = [item._asdict() for item in stored]
    if not faults:
        return JsonResponse({"results": results}, status=201 if any(item.is_new for item in stored) else 200)
    for position, fault in faults.items():
        results.insert(position, {"error": fault})
    position, fault = next(iter(faults.items()))
    note_refusal(gateway, fault)
    detail = f"Message {position + 1}: {fault} Refused: {len(faults)}. Stored: {len(stored)}."
    return JsonResponse({"detail": detail, "results": results}, status=400)


def _refuse(gateway: Gateway, status: int, cause: str) -> HttpResponse:
    note_refusal(gateway, cause)
    return JsonResponse({"detail": cause}, status=status)


def _status_of(error: InputError) -> int:
    return 413 if isinstance(error, TooLargeError) else 400


def _unavailable(error: Error, response: HttpResponse) -> HttpResponse:
    logger.error("Intake answered 503: %s", type(error).__name__)
    if not connection.in_atomic_block:
        connection.close()
    response["Retry-After"] = RETRY_SECONDS
    return response
