"""A real SMTP server on loopback. It demands TLS and a login, and refuses when it is told to."""

import ipaddress
import socket
import ssl
from collections import deque
from contextlib import contextmanager
from datetime import UTC, datetime
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

HOST, USER, PASSWORD = "127.0.0.1", "triage", "secret"


class Mailbox:
    def __init__(self):
        self.messages = []
        self.answers = {"MAIL": deque(), "RCPT": deque(), "DATA": deque()}

    def _refusal(self, command):
        return self.answers[command].popleft() if self.answers[command] else None

    async def handle_MAIL(self, server, session, envelope, address, options):
        if not (refusal := self._refusal("MAIL")):
            envelope.mail_from = address
        return refusal or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not (refusal := self._refusal("RCPT")):
            envelope.rcpt_tos.append(address)
        return refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        refusal = self._refusal("DATA")
        if refusal in (None, "hang up"):
            self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        if refusal == "hang up":
            server.transport.abort()
        return refusal or "250 OK"


def write_certificate(path):
    """It is self-signed, and the file holds its key too."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=mail")
    valid = datetime(2020, 1, 1, tzinfo=UTC), datetime(2120, 1, 1, tzinfo=UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, *valid)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(HOST))]), False)
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    path.write_bytes(
        certificate.public_bytes(pem) + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )


def _check_login(server, session, envelope, mechanism, login):
    return AuthResult(
        success=(login.login.decode(), login.password.decode()) == (USER, PASSWORD), handled=False
    )


@contextmanager
def mail_server(certificate, scheme):
    """Gives its mailbox, and its address as `TRIAGE_EMAIL_URL` would hold it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    encryption = {
        "smtp+tls": {"tls_context": context, "require_starttls": True, "auth_required": True},
        "smtp+ssl": {"ssl_context": context, "auth_require_tls": False},
    }[scheme]
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    controller = Controller(
        Mailbox(),
        HOST,
        port,
        ready_timeout=60,
        server_hostname="mail",
        authenticator=_check_login,
        **encryption,
    )
    controller.start()
    try:
        yield controller.handler, f"{scheme}://{USER}:{PASSWORD}@{HOST}:{port}"
    finally:
        controller.stop()
