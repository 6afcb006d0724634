"""Fetching the sentence encoder from a page, and saying how far it has got."""

from typing import Any

from django.conf import settings
from django.db.models import F

from ingest.languages import message_languages
from ranking.encoder import FOLDER_NAME
from ranking.fetching import default_model, install_encoder
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.matrix.ledger import changing
from triage.categories.models import ScreenFit
from triage.categories.screen.screening import screened_categories
from triage.core.tasks import PENDING, Task
from triage.core.wakeups import wake
from triage.detection.screening.models import EncoderDownload


def request_download(user: User) -> None:
    """A second request while one is under way adds nothing."""
    with changing():
        if not EncoderDownload.objects.filter(progress__in=PENDING).exists():
            download = EncoderDownload.objects.create(source=default_model(message_languages()))
            audit(user, "settings changed", f"sentence encoder: {download.source}")
            wake("screening.download_encoder")


def perform(download: EncoderDownload) -> None:
    row = EncoderDownload.objects.filter(pk=download.pk)
    install_encoder(
        download.source,
        settings.DATA_DIR,
        lambda done, total: row.update(received_bytes=done, total_bytes=total),
    )
    row.update(progress=Task.Progress.DONE, received_bytes=F("total_bytes"))
    wake("categories.teach_screen")


def encoder_status() -> dict[str, Any]:
    download = EncoderDownload.objects.order_by("pk").last() or EncoderDownload(progress=Task.Progress.DONE)
    fit = ScreenFit.objects.only("encoder", "encoder_fails").first() or ScreenFit()
    if download.is_pending:
        state = "downloading"
    elif fit.encoder:
        state = "in_use"
    elif fit.encoder_fails:
        state = "failing"
    elif (settings.DATA_DIR / FOLDER_NAME).is_dir():
        state = "preparing" if screened_categories() else "installed"
    else:
        state = "absent"
    return {
        "state": state,
        "model": default_model(message_languages()),
        "received_bytes": download.received_bytes,
        "total_bytes": download.total_bytes,
        "error": download.error,
    }
