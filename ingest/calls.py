"""Our HTTP calls to gateways. Only workers load this module."""

import logging
from email.utils import parsedate_to_datetime
from functools import cache

import httpx
from django.utils import timezone
from django.utils.translation import gettext_noop

from ingest.adapters.base import Adapter, Call, Outcome, Rejected, RetryLater, Text, Uncertain

TIMEOUT = httpx.Timeout(15, connect=5)
MAX_CALL_SECONDS = 40  # An answer that comes a few bytes at a time never reaches the timeout.
POLL_SECONDS = 0.25  # While one call is slow, we look this often for work for the other gateways.
NO_ANSWER = gettext_noop("The gateway did not answer.")
LONGEST_RETRY_AFTER_SECONDS = 24 * 3600
# After these, no byte of the request has left.
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
UNUSABLE = (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError)
UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

# httpx would log each address, and Kannel's holds the password, the number and the text.
logging.getLogger("httpx").setLevel(logging.WARNING)


@cache
def _client() -> httpx.Client:
    # A kept connection that the gateway has just closed would leave a text's result unknown.
    return httpx.Client(limits=httpx.Limits(max_keepalive_connections=0))


def make_call(call: Call) -> httpx.Response | RetryLater | Uncertain:
    """Returns the response, or the outcome of a failure that means the same for every gateway."""
    response = _request(call)
    return (_trouble_in(response) or response) if isinstance(response, httpx.Response) else response


def send_text(adapter: Adapter, text: Text) -> Outcome:
    response = _request(adapter.call_to_send(text))
    if not isinstance(response, httpx.Response):
        return response
    trouble = _trouble_in(response)
    try:
        return trouble if trouble and not adapter.blames_the_text(response) else adapter.read_answer(response)
    except UNREADABLE:
        if response.is_success:
            return Uncertain(gettext_noop("The gateway's answer could not be read."), is_general=False)
        return trouble or Rejected(f"The gateway refused it (HTTP {response.status_code}).")


def _request(call: Call) -> httpx.Response | RetryLater | Uncertain:
    try:
        return _client().request(call.method, call.url, timeout=TIMEOUT, **call.arguments)
    except NEVER_SENT:
        return RetryLater(gettext_noop("The gateway could not be reached."))
    except UNUSABLE:
        return RetryLater(gettext_noop("The gateway's address or login cannot be used."))
    except httpx.HTTPError:
        return Uncertain(NO_ANSWER)


def _trouble_in(response: httpx.Response) -> RetryLater | Uncertain | None:
    status = response.status_code
    if status in (401, 403):
        return RetryLater(f"The gateway refused our login (HTTP {status}).", is_general=status == 401)
    if status in (429, 503):
        return RetryLater(f"The gateway is busy (HTTP {status}).", _retry_after(response))
    if response.is_redirect:
        return RetryLater(f"The gateway has moved (HTTP {status}). Check its address.")
    if response.is_server_error:
        return Uncertain(f"The gateway failed (HTTP {status}).", is_general=False)
    return None


def _retry_after(response: httpx.Response) -> float:
    written = response.headers.get("Retry-After", "").strip()
    try:
        seconds = (
            int(written)
            if written.isdecimal()
            else (parsedate_to_datetime(written) - timezone.now()).total_seconds()
        )
    except (ValueError, TypeError, OverflowError):
        return 0
    return min(seconds, LONGEST_RETRY_AFTER_SECONDS)
