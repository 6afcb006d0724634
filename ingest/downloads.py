"""Downloads a file that a gateway has named. Its address is not trusted. Only workers load this module."""

import socket
import ssl
import time
from collections.abc import Collection
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple

import httpx
from django.utils.translation import gettext_noop

from ingest.calls import MAX_CALL_SECONDS, TIMEOUT
from ingest.limits import MAX_FILE_BYTES

MOST_REDIRECTS = 5
NAT64 = ip_network("64:ff9b::/96")
PORTS = {"http": 80, "https": 443}
NO_ANSWER = gettext_noop("Its server did not answer.")
TOO_LARGE = gettext_noop("It is larger than 16 MB.")
UNUSABLE = gettext_noop("Its address cannot be used.")
PRIVATE = gettext_noop("It is at a private address that the gateway's settings do not name.")
REFUSED = gettext_noop("Its server would not give it. Check the gateway's account.")


class DownloadError(Exception):
    """Its text is one of the sentences above, and never holds the address."""

    @property
    def is_final(self) -> bool:
        return str(self) not in (NO_ANSWER, REFUSED)


class Login(NamedTuple):
    url: str  # It is sent to this address's server, and to no other.
    username: str
    password: str


class Download(NamedTuple):
    content: bytes
    content_type: str


def download(written: str, trusted: Collection[str] = (), login: Login | None = None) -> Download:
    """Only the servers of the `trusted` addresses may be private. Each redirect is checked like the first."""
    deadline = time.monotonic() + MAX_CALL_SECONDS
    try:
        url = httpx.URL(written)
        for _ in range(MOST_REDIRECTS + 1):
            auth = login[1:] if login and _server(url) == _server(httpx.URL(login.url)) else None
            is_trusted = any(_server(url) == _server(httpx.URL(each)) for each in trusted)
            found = _get(url, None, auth, deadline) if is_trusted else _get_public(url, auth, deadline)
            if isinstance(found, Download):
                return found
            url = url.join(found)
    except (httpx.InvalidURL, httpx.LocalProtocolError, ValueError, OverflowError):
        raise DownloadError(UNUSABLE) from None
    except (httpx.HTTPError, OSError):
        raise DownloadError(NO_ANSWER) from None
    raise DownloadError(UNUSABLE)


def is_public(written: str) -> bool:
    """An IPv6 address that wraps an IPv4 one is judged by that one."""
    address = ip_address(written)
    if isinstance(address, IPv6Address):
        if address.is_site_local or address.teredo:
            return False
        translated = ip_address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _server(url: httpx.URL) -> tuple[str, str, int]:
    if url.scheme not in PORTS or not url.host:
        raise DownloadError(UNUSABLE)
    return url.scheme, url.raw_host.decode(), url.port or PORTS[url.scheme]


def _get_public(url: httpx.URL, auth: tuple[str, str] | None, deadline: float) -> Download | str:
    """We connect to the very address that we checked, since a name can resolve differently a moment later."""
    _scheme, host, port = _server(url)
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not all(map(is_public, addresses)):
        raise DownloadError(PRIVATE)
    for address in addresses:
        try:
            return _get(url, address, auth, deadline)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            if time.monotonic() > deadline:
                break
    raise DownloadError(NO_ANSWER)


def _get(
    url: httpx.URL, address: str | None, auth: tuple[str, str] | None, deadline: float
) -> Download | str:
    """Gives the file, or where it has moved to. Each call has a new client, so no cookie is passed on."""
    # A compressed answer could unpack to any size.
    headers = {"Host": url.netloc.decode(), "Accept-Encoding": "identity"}
    target = url.copy_with(host=address) if address else url
    extensions = {"sni_hostname": url.raw_host.decode()}
    with (
        httpx.Client(verify=_certificates(), trust_env=not address, timeout=TIMEOUT) as client,
        client.stream("GET", target, headers=headers, auth=auth, extensions=extensions) as response,
    ):
        if response.has_redirect_location:
            return response.headers["Location"]
        if response.status_code != 200 or response.headers.get("Content-Encoding", "identity") != "identity":
            raise DownloadError(REFUSED)
        if int(response.headers.get("Content-Length", 0)) > MAX_FILE_BYTES:
            raise DownloadError(TOO_LARGE)
        content = bytearray()
        for chunk in response.iter_raw():
            content += chunk
            if len(content) > MAX_FILE_BYTES:
                raise DownloadError(TOO_LARGE)
            if time.monotonic() > deadline:
                raise DownloadError(NO_ANSWER)
        content_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        return Download(bytes(content), content_type)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()
