"""Replaces the installation with a backup. Nothing else starts until all of it is done."""

import shutil
from pathlib import Path

from django.conf import settings

from ingest.models import Outgoing
from lexicons.errors import InputError
from triage import environment
from triage.accounts.audit import audit
from triage.categories.matrix.ledger import rebuild_matrices
from triage.core import keys, pending_restore
from triage.core.schema_changes import migrate
from triage.core.startup import database_errors_in_one_line, startup_lock
from triage.core.workspaces import workspace
from triage.governance.protection.replaying import replay_journal
from triage.setup.backups.archives import Backup, read_backup
from triage.setup.backups.snapshots import has_database, load_snapshot, refuse_if_in_use


def restore_backup(file: Path, *, replace: bool, passphrase: str = "") -> str:
    """Returns when the backup was made. Nothing changes until all of it has been unpacked and checked."""
    with startup_lock():
        with workspace() as folder:
            backup = read_backup(file, folder, passphrase)
            _choose_key(backup)
            is_second_try = pending_restore.is_pending()
            if not (replace or is_second_try) and has_database():
                raise InputError("There is a database here already. Add --replace to overwrite it.")
            refuse_if_in_use()
            pending_restore.begin()
            try:
                with database_errors_in_one_line():
                    load_snapshot(backup.snapshot, backup.migrations)
            except InputError:
                # Nothing was loaded, so the earlier database can still be used.
                if not is_second_try and has_database():
                    pending_restore.end()
                raise
        keys.save_key()
        shutil.rmtree(settings.DATA_DIR / "cache", ignore_errors=True)
        migrate()
        keys.record_key()
        rebuild_matrices()  # Other machines have caches too.
        _hold_unsent_texts()
        replay_journal()
        audit(None, "restore", f"backup of {backup.made_at}")
        pending_restore.end()
    return backup.made_at


def _choose_key(backup: Backup) -> None:
    """Release 0.1.0 could pack a wrong key, so the one that is here is tried too."""
    for key in filter(None, [backup.key, environment.secret_key()]):
        settings.SECRET_KEY = key
        if keys.key_fits(backup.snapshot.sample):
            break
    else:
        raise InputError(
            f"The key in this backup does not open its data. Put the right one in {environment.KEY_FILE}, "
            "and restore again."
        )
    if environment.given_key() not in ("", key):
        raise InputError(
            "TRIAGE_SECRET_KEY is not this backup's key. Unset it, or copy the backup's secret_key."
        )


def _hold_unsent_texts() -> None:
    """What was waiting at the backup may have gone out since, so a person decides whether to send it."""
    Outgoing.objects.filter(state__in=[Outgoing.State.QUEUED, Outgoing.State.SENDING]).update(
        state=Outgoing.State.UNKNOWN,
        reason="Restored from a backup; it may have been sent since.",
        needs_attention=True,
    )
