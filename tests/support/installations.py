"""For tests that start, stop and break whole installations."""

import atexit
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.harness import PATIENCE_SECONDS, ROOT, Deployment

RELEASE = ROOT / "tests/triage/releases/0.1.0"
# The first process makes this folder and removes it. Its workers inherit the variable, and so share it.
if "TEST_TEMPLATES" not in os.environ:
    os.environ["TEST_TEMPLATES"] = tempfile.mkdtemp(prefix="triage-templates-")
    atexit.register(shutil.rmtree, os.environ["TEST_TEMPLATES"])
TEMPLATES = Path(os.environ["TEST_TEMPLATES"])
TEMPLATES.chmod(0o711)  # PostgreSQL may run as another user.
KILL = "lambda *_, **__: os.kill(os.getpid(), 9)"

on_both_databases = pytest.mark.parametrize("scaled", [False, True], ids=["SQLite", "PostgreSQL"])


def migrated(folder, scaled=False, **environment):
    """An installation with its tables and its key, and nothing in it."""
    return Deployment(folder, scaled, template=_template(scaled, None), **environment)


def restored(folder):
    """An installation into which the last release's backup has been restored."""
    return Deployment(folder, template=_template(False, RELEASE / "sqlite.zip"))


def _template(scaled, backup):
    """Migrating takes seconds and copying does not, so a run makes each kind only once."""
    folder = TEMPLATES / f"{scaled}-{backup and backup.stem}"
    with FileLock(f"{folder}.lock"):
        if not (folder / "whole").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(mode=0o711)
            with Deployment(folder, scaled, keep=True) as deployment:
                if backup:
                    deployment.run("restore", backup)
                else:
                    deployment.script("pass")  # Opening the database migrates it.
            (folder / "whole").touch()
    return folder


def unpack_data_folder(deployment):
    with tarfile.open(RELEASE / "data.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(deployment.folder)


def run_python(deployment, *arguments):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=deployment.environment | {"DJANGO_SETTINGS_MODULE": "triage.settings"},
        cwd=ROOT,
        input="",
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def run_changed(deployment, change, *command):
    """Runs a command after `change`, which is Python that makes it fail at a chosen moment."""
    script = f"import os, django; django.setup()\n{change}\nfrom triage.cli import main; main()"
    return run_python(deployment, "-c", script, *command)


def refusal(deployment, *command):
    """The one line with which the command fails."""
    done = deployment.run(*command, check=False, timeout=PATIENCE_SECONDS)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr
