"""Hands a digest to the mail server, and says what its answer means."""

from smtplib import SMTPAuthenticationError, SMTPRecipientsRefused, SMTPResponseException
from ssl import SSLError

from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.utils.translation import gettext_noop

from triage.outreach.digests.models import Delivery, Digest
from triage.outreach.digests.wording import DigestText, unsubscribe_url

State = Delivery.State


def connect(connection: BaseEmailBackend) -> str:
    """Returns why it failed, or nothing. The server's own words are not kept, since they quote addresses."""
    try:
        connection.open()
    except SMTPAuthenticationError:
        return gettext_noop("The mail server refused the user name or password.")
    except SSLError:
        return gettext_noop("The mail server's certificate or encryption was not accepted.")
    except OSError:
        return gettext_noop("The mail server cannot be reached.")
    return ""


def send(connection: BaseEmailBackend, digest: Digest, written: DigestText) -> tuple[str, str]:
    """Returns the delivery's state, and the reason."""
    headers = {
        "Auto-Submitted": "auto-generated",
        "List-Unsubscribe": f"<{unsubscribe_url(digest)}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",  # RFC 8058
    }
    subject = " ".join(written.subject.split())
    try:
        EmailMessage(subject, written.text, to=[digest.email], headers=headers, connection=connection).send()
    except SMTPRecipientsRefused as refusal:
        ((code, _words),) = refusal.recipients.values()
    except SMTPResponseException as refusal:
        code = refusal.smtp_code
    except OSError:
        return State.UNKNOWN, gettext_noop("The mail server did not answer. It may have been sent.")
    else:
        return State.SENT, ""
    if 400 <= code < 500:  # RFC 5321 calls these transient.
        return State.QUEUED, gettext_noop("The mail server asked us to try later.")
    return State.FAILED, gettext_noop("The mail server refused it.")
