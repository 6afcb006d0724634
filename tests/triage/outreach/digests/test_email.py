"""Digests by e-mail, through a real mail server."""

from datetime import timedelta
from urllib.parse import urlsplit

import environ
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.mail.backends.smtp import EmailBackend
from django.test import Client, override_settings

from tests.support.mail_server import mail_server, write_certificate
from triage.governance.protection.replaying import replay_journal
from triage.outreach.digests.models import Digest, OptOut
from triage.outreach.digests.sending import RETRY_AFTER, send_due

DAY, EMAIL = timedelta(days=1), "officer@example.org"

# aiosmtpd sets this attribute of its own at each login.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


@pytest.fixture
def mailbox(request, settings, tmp_path, monkeypatch):
    write_certificate(certificate := tmp_path / "mail.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with mail_server(certificate, getattr(request, "param", "smtp+tls")) as (mailbox, url):
        for name, value in environ.Env.email_url_config(url).items():
            setattr(settings, name, value)
        yield mailbox


@pytest.fixture
def digest(subscribe, announce):
    made = subscribe(EMAIL)
    announce("W1", "اجتماع on Friday")
    return made


def states(digest):
    return list(digest.deliveries.order_by("pk").values_list("state", flat=True))


def has_the_news(message):
    return "- Water: 1" in message.get_content() and "اجتماع on Friday" in message.get_content()


@pytest.mark.parametrize("mailbox", ["smtp+tls", "smtp+ssl"], indirect=True)
def test_it_arrives_once_over_tls(mailbox, digest):
    assert [send_due(digest.due_at), send_due(digest.due_at)] == [1, 0]
    (message,) = mailbox.messages
    assert (message["To"], message["Subject"].split(",")[0]) == (EMAIL, "Léogâne")
    assert has_the_news(message) and states(digest) == ["sent"]


def test_a_passing_refusal_is_tried_again_at_any_step(mailbox, digest):
    for answers in mailbox.answers.values():
        answers.append("451 Try again later")
    for tries in range(3):
        assert [send_due(digest.due_at + tries * RETRY_AFTER) for _twice in range(2)] == [1, 0]
        assert states(digest) == ["queued"]
    send_due(digest.due_at + 3 * RETRY_AFTER)
    assert list(map(has_the_news, mailbox.messages)) == [True] and states(digest) == ["sent"]


def test_a_lasting_refusal_waits_for_a_person_or_the_next_digest(mailbox, digest, api, pages, supervisor):
    mailbox.answers["RCPT"].extend([f"550 No such user {EMAIL}"] * 2)
    assert [send_due(digest.due_at), send_due(digest.due_at + RETRY_AFTER)] == [1, 0]
    account = api(supervisor).get("/api/v1/digests/account/").json()
    assert account["reasons"] == [{"state": "failed", "reason": "The mail server refused it.", "people": 1}]
    assert 'data-api="/api/v1/digests/retry/"' in pages(supervisor).get("/digests/").text
    api(supervisor).post("/api/v1/digests/retry/")
    assert send_due(digest.due_at) == 1 and not mailbox.answers["RCPT"]
    send_due(digest.due_at + DAY)
    assert list(map(has_the_news, mailbox.messages)) == [True] and states(digest) == ["failed", "sent"]


@pytest.mark.parametrize("cause", ["password", "certificate"])
def test_it_waits_and_says_why_while_the_set_up_is_wrong(cause, mailbox, digest, monkeypatch):
    with monkeypatch.context() as patch, override_settings(EMAIL_HOST_PASSWORD="wrong"):
        if cause == "certificate":
            patch.setenv("SSL_CERT_FILE", "")
        send_due(digest.due_at)
    assert cause in digest.deliveries.get().reason and not mailbox.messages
    send_due(digest.due_at + DAY)
    assert list(map(has_the_news, mailbox.messages)) == [True] and states(digest) == ["failed", "sent"]


@pytest.mark.parametrize("cause", ["hang up", "crash"])
def test_one_that_may_have_gone_is_not_repeated(cause, mailbox, digest, api, supervisor, monkeypatch):
    def send_and_die(*arguments, send=EmailBackend.send_messages):
        send(*arguments)
        raise SystemExit

    if cause == "crash":
        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(EmailBackend, "send_messages", send_and_die)
            send_due(digest.due_at)
    else:
        mailbox.answers["DATA"].append(cause)
        send_due(digest.due_at)
    api(supervisor).post("/api/v1/digests/retry/")
    send_due(digest.due_at + RETRY_AFTER)
    assert len(mailbox.messages) == 1 and states(digest) == ["unknown"]


def test_an_opt_out_outlasts_removal_an_import_and_a_restore(mailbox, digest, api, supervisor):
    send_due(digest.due_at)
    (message,), officer = mailbox.messages, Client(enforce_csrf_checks=True)
    link = message.get_content().split()[-1]
    assert message["List-Unsubscribe"].strip() == f"<{link}>"
    path = urlsplit(link).path
    assert officer.get(path).status_code == 200 and not Digest.objects.get().opted_out
    officer.post(path, message["List-Unsubscribe-Post"], "application/x-www-form-urlencoded")

    Digest.objects.update(unsubscribed=False)  # as in an older backup
    OptOut.objects.all().delete()
    replay_journal()
    api(supervisor).delete(f"/api/v1/digests/{digest.pk}/")
    file = SimpleUploadedFile("officers.csv", f"place,email\nW1,{EMAIL.upper()}\n".encode())
    api(supervisor).post("/api/v1/digest-imports/", {"file": file}, format="multipart")
    send_due(digest.due_at)
    assert len(mailbox.messages) == 1 and Digest.objects.get().opted_out

    assert "digests again" in officer.post(path, {"resume": ""}).text
    replay_journal()
    assert not Digest.objects.get().opted_out
